from apps.jobs import api
from apps.projects.rest import project_routes

urlpatterns = [project_routes(jobs=api.Jobs)]
