from apps.places import api
from apps.projects.rest import project_routes

urlpatterns = [project_routes(places=api.Places)]
