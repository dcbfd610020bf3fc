from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from rest_framework.routers import SimpleRouter

from apps.projects import api, views
from apps.projects.rest import project_routes

router = SimpleRouter(use_regex_path=False)
router.register("projects", api.Projects, basename="projects")
router.register("tokens", api.Tokens, basename="tokens")

urlpatterns = [
    path("", views.home, name="home"),
    path("projects/<uuid:project>/settings/", views.project_settings, name="settings"),
    path("accounts/", views.account, name="account"),
    path("accounts/enter/<int:user_id>/<str:key>/", views.enter, name="enter"),
    path(
        "accounts/sign-in/",
        LoginView.as_view(template_name="projects/sign_in.html"),
        name="sign-in",
    ),
    path("accounts/sign-out/", LogoutView.as_view(), name="sign-out"),
    path("api/v1/", include(router.urls)),
    project_routes(members=api.Members),
]
