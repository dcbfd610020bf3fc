from apps.projects.rest import project_routes
from apps.travel.api import Labels

urlpatterns = [project_routes(labels=Labels)]
