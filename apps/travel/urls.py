from apps.projects.rest import project_routes
from apps.travel.api import LabelImports, Labels

urlpatterns = [project_routes(labels=Labels, **{"label-imports": LabelImports})]
