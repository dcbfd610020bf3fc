from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.driving.models import RoadLayer
from apps.jobs.api import JobSerializer
from apps.tracks.api.receiving import FileJobs
from apps.tracks.editing import editing
from lachesis.io.layers.sheets import MAX_BYTES


class NewRoadLayer(serializers.Serializer[Any]):
    file = serializers.FileField(max_length=255)
    limit_column = serializers.CharField(
        required=False, max_length=255, help_text="The attribute that holds the limit."
    )
    limit_unit = serializers.ChoiceField(
        ["kmh", "mph"], required=False, help_text="Of limits that do not state one."
    )
    crs = serializers.CharField(required=False, max_length=64, help_text="Such as EPSG:32612.")


class RoadLayerSerializer(JobSerializer):
    class Meta:
        model = RoadLayer
        fields = [*JobSerializer.Meta.fields, "roads", "with_limit"]
        read_only_fields = fields


class SpeedLimits(FileJobs, mixins.DestroyModelMixin):
    """Layers of roads, against whose limits `driving` measures speeding.

    For one limit everywhere else, give a run the parameter `speed_limit_kmh`.
    """

    queryset = RoadLayer.objects.select_related("author")
    serializer_class = RoadLayerSerializer
    max_bytes = MAX_BYTES

    @extend_schema(
        request={"multipart/form-data": NewRoadLayer}, responses={202: RoadLayerSerializer}
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Send a file of lines. If it leaves something open, the job's `error` names the field."""
        return self.receive(NewRoadLayer)

    def perform_destroy(self, instance: RoadLayer) -> None:
        instance.cancel()
        with editing(self.project):
            instance.refresh_from_db()
            instance.delete()
            if instance.table:
                self.project.revise()
