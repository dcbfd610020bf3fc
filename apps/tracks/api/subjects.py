from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.projects.rest import WITHOUT_PUT, ProjectView, RowOfProject
from apps.tracks.editing import editing, merge_subjects, redeploying, revise_subject
from apps.tracks.models import NAME_LENGTH, Deployment, Device, Mark, Subject


class SubjectSerializer(serializers.ModelSerializer[Subject]):
    class Meta:
        model = Subject
        fields = ["id", "name", "simulated", "fixes", "first", "last"]

    def update(self, instance: Subject, validated_data: dict[str, Any]) -> Subject:
        instance.name = validated_data.get("name", instance.name)
        with editing(instance.project):
            if instance.project.subjects.exclude(pk=instance.pk).filter(name=instance.name):
                raise serializers.ValidationError(
                    {"name": f"There is a {instance.name} already. Merge them if they are one."}
                )
            instance.save(update_fields=["name"])
        return instance


class MergeSerializer(serializers.Serializer[Any]):
    into = RowOfProject(queryset=Subject.objects.all())


class Subjects(ProjectView, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Subject]):
    """People, animals and vehicles. Later files still reach one that was renamed or merged."""

    queryset = Subject.objects.listed()
    serializer_class = SubjectSerializer
    http_method_names = WITHOUT_PUT

    @extend_schema(request=MergeSerializer)
    @action(detail=True, methods=["post"])
    def merge(self, request: Request, **_: Any) -> Response:
        """Give this subject's fixes to another, and remove it."""
        subject = self.get_object()
        into = self.valid(MergeSerializer)["into"]
        merge_subjects(subject, into)
        into.refresh_from_db()
        return Response(self.get_serializer(into).data)


class DeviceSerializer(serializers.ModelSerializer[Device]):
    class Meta:
        model = Device
        fields = ["id", "name", "undeployed_fixes"]


class Devices(ProjectView, viewsets.ReadOnlyModelViewSet[Device]):
    """Collars, tags and phones."""

    queryset = Device.objects.all()
    serializer_class = DeviceSerializer


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    device = serializers.CharField(max_length=NAME_LENGTH, help_text="A name, old or new.")
    subject = serializers.CharField(max_length=NAME_LENGTH, help_text="A name, old or new.")

    class Meta:
        model = Deployment
        fields = ["id", "device", "subject", "start", "end"]


class Deployments(ProjectView, viewsets.ModelViewSet[Deployment]):
    """Who carried which device, and when. Fixes outside a device's windows are flagged."""

    queryset = Deployment.objects.select_related("device", "subject")
    serializer_class = DeploymentSerializer
    http_method_names = WITHOUT_PUT

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        given, old = serializer.validated_data, serializer.instance
        with editing(self.project):
            named = {
                field: rows.get_or_create(name=given[field])[0]
                for field, rows in [
                    ("device", self.project.devices),
                    ("subject", self.project.subjects),
                ]
                if field in given
            }
            devices = [each.pk for each in (named.get("device"), old and old.device) if each]
            with redeploying(self.project, devices):
                serializer.save(project=self.project, **named).uploads.clear()

    perform_update = perform_create

    def perform_destroy(self, instance: Deployment) -> None:
        with redeploying(self.project, [instance.device_id]):
            instance.delete()


class MarkSerializer(serializers.ModelSerializer[Mark]):
    subject = RowOfProject(queryset=Subject.objects.all())
    author = serializers.StringRelatedField[Any](allow_null=True)

    class Meta:
        model = Mark
        fields = ["id", "subject", "start", "end", "verdict", "author", "created"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["end"] < attrs["start"]:
            raise serializers.ValidationError({"end": "This is before the start."})
        return attrs


class Marks(
    ProjectView,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Mark],
):
    """Flag fixes by hand, or keep ones that a rule flagged. For one fix, `end` equals `start`."""

    queryset: QuerySet[Mark] = Mark.objects.select_related("author")
    serializer_class = MarkSerializer

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        with editing(self.project):
            revise_subject(serializer.save(project=self.project, author=self.request.user).subject)

    def perform_destroy(self, instance: Mark) -> None:
        with editing(self.project):
            instance.delete()
            revise_subject(instance.subject)
