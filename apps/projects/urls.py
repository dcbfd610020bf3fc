from django.contrib.auth.views import LogoutView
from django.urls import include, path
from rest_framework.routers import SimpleRouter

from apps.projects.api.accounts import Account, Tokens, Users
from apps.projects.api.members import Invitations, Joining, Members
from apps.projects.api.projects import Projects
from apps.projects.rest import project_routes
from apps.projects.views import accounts, projects

router = SimpleRouter(use_regex_path=False)
router.register("projects", Projects, basename="projects")
router.register("tokens", Tokens, basename="tokens")
router.register("users", Users, basename="users")

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/<uuid:project>/settings/", projects.project_settings, name="settings"),
    path("accounts/", accounts.account, name="account"),
    path("accounts/people/", accounts.people, name="people"),
    path("accounts/enter/<int:user_id>/<str:key>/", accounts.enter, name="enter"),
    path("accounts/join/<str:key>/", accounts.join, name="join"),
    path("accounts/forgotten/", accounts.Forgotten.as_view(), name="forgotten"),
    path(
        "accounts/reset/<uidb64>/<token>/", accounts.Reset.as_view(), name="password_reset_confirm"
    ),
    path("accounts/sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path("accounts/sign-out/", LogoutView.as_view(), name="sign-out"),
    path("api/v1/account/", Account.as_view(), name="own-account"),
    path("api/v1/join/", Joining.as_view(), name="joining"),
    path("api/v1/", include(router.urls)),
    project_routes(members=Members, invitations=Invitations),
]
