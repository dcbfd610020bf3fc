from django.urls import path

from apps.demo import api, views

urlpatterns = [
    path("tour/<slug:step>/", views.tour, name="tour"),
    path("api/v1/demos/", api.Demos.as_view(), name="demos"),
]
