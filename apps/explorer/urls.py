from django.urls import include, path

from apps.explorer import views
from apps.explorer.api import figures, map, rows, runs, timeline
from apps.projects.rest import PROJECT_API

OUTPUT = f"{PROJECT_API}runs/<uuid:pk>/outputs/<str:name>/"

data = [
    path("", runs.Overview.as_view(), name="workspace-overview"),
    path("extent/", map.Extent.as_view()),
    path("tiles/<int:level>/<int:x>/<int:y>.png", map.Tile.as_view()),
    path("tracks/", map.Tracks.as_view()),
    path("layers/<str:name>/", map.Layer.as_view()),
    path("zones/", map.SensitiveZones.as_view()),
    path("activity/", timeline.Activity.as_view()),
    path("lanes/", timeline.Lanes.as_view()),
    path("lanes/<str:name>/", timeline.LabelLanes.as_view()),
    path("frames/", timeline.Frames.as_view()),
    path("moment/", timeline.Moment.as_view()),
    path("tables/<str:name>/", rows.Page.as_view()),
    path("tables/<str:name>/rows/", rows.Rows.as_view()),
    path("tables/<str:name>/row/", rows.Row.as_view()),
    path("tables/<str:name>/charts/", rows.Charts.as_view()),
    path("budgets/", rows.Budgets.as_view()),
    path("analyses/<str:analysis>/", runs.Standing.as_view()),
    path("comparison/", runs.Comparison.as_view()),
    path("previews/<str:analysis>/", runs.PreviewLayer.as_view()),
    path("previews/<str:analysis>/<str:parameter>/", runs.Sweep.as_view()),
]

urlpatterns = [
    path("projects/<uuid:project>/", views.workspace, name="workspace"),
    path("projects/<uuid:project>/workspace/", include(data)),
    path(f"{OUTPUT}chart/", figures.OutputChart.as_view()),
    path(f"{OUTPUT}table/", figures.OutputTable.as_view()),
]
