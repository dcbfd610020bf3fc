from typing import Any

from rest_framework import mixins, serializers, viewsets

from apps.live.ingest import refuse_simulated
from apps.live.keys import issue_key
from apps.live.models import Key
from apps.projects.rest import ProjectView


class DeviceKeySerializer(serializers.ModelSerializer[Key]):
    key = serializers.CharField(read_only=True, help_text="Given once, when it is made.")
    author = serializers.StringRelatedField[Any](allow_null=True)

    class Meta:
        model = Key
        fields = [
            *("id", "name", "subject", "gateway", "key", "ending"),
            *("author", "created", "used", "problem"),
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.get("gateway"):
            project = self.context["view"].project
            refuse_simulated(project.pk, [attrs.get("subject") or attrs["name"]])
        elif attrs.get("subject"):
            raise serializers.ValidationError({"subject": "A gateway's fixes name their subjects."})
        return attrs

    def create(self, validated_data: dict[str, Any]) -> Key:
        key, secret = issue_key(**validated_data)
        vars(key)["key"] = secret
        return key


class Keys(
    ProjectView,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Key],
):
    """Device keys, which can add live fixes and do nothing else. Deleting one revokes it."""

    queryset = Key.objects.select_related("author")
    serializer_class = DeviceKeySerializer

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.save(project=self.project, author=self.user)
