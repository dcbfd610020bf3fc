from contextlib import ExitStack
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.text import storable
from apps.projects.access import project_for
from apps.projects.models import Project, Role
from apps.projects.rest import WITHOUT_PUT, ProjectView, RowOfProject
from apps.tracks.deploying import drop_superseded_by
from apps.tracks.editing import editing, merge_subjects, redeploying, rename_subject
from apps.tracks.erasing import erase_subject
from apps.tracks.marking import add_mark, remove_mark
from apps.tracks.models import NAME_LENGTH, Deployment, Device, Mark, Subject
from apps.tracks.signals import wanting_fixes


class TakesTurns(ProjectView):
    """An edit has the project to itself from the first row that it reads."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        with ExitStack() as self.held:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in SAFE_METHODS:
            self.take_turn()

    def take_turn(self) -> None:
        self.held.enter_context(editing(self.project))


class SubjectSerializer(serializers.ModelSerializer[Subject]):
    class Meta:
        model = Subject
        fields = ["id", "name", "simulated", "fixes", "samples", "first", "last"]

    def update(self, instance: Subject, validated_data: dict[str, Any]) -> Subject:
        rename_subject(instance, validated_data.get("name", instance.name))
        return instance


class MergeSerializer(serializers.Serializer[Any]):
    into = RowOfProject(queryset=Subject.objects.all())


@extend_schema_view(
    list=extend_schema(parameters=[OpenApiParameter("name", many=True, description="Exact names.")])
)
class Subjects(
    TakesTurns,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Subject],
):
    """People, animals and vehicles. Later files still reach one that was renamed or merged.

    Only owners delete one. That erases its data, and every uploaded file that held any of it.
    """

    queryset = Subject.objects.listed()
    serializer_class = SubjectSerializer
    http_method_names = WITHOUT_PUT

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        names = [storable(name) for name in self.request.query_params.getlist("name")]
        return queryset.filter(name__in=names) if names else queryset

    def take_turn(self) -> None:
        if self.request.method == "DELETE":
            project_for(self.user, self.project.pk, Role.OWNER)
            wanting_fixes.send(Project, project=self.project)  # or live ones would bring it back
        super().take_turn()

    def perform_destroy(self, instance: Subject) -> None:
        erase_subject(instance)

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


class EndField(serializers.DateTimeField):
    """A date alone includes that whole day, as it does in a file."""

    def to_internal_value(self, value: Any) -> Any:
        is_date = isinstance(value, str) and len(value) == len("2024-03-04")
        return super().to_internal_value(f"{value}T23:59:59.999999Z" if is_date else value)


class DeploymentSerializer(serializers.ModelSerializer[Deployment]):
    end = EndField(required=False, allow_null=True)
    device = serializers.CharField(max_length=NAME_LENGTH, help_text="A name, old or new.")
    subject = serializers.CharField(max_length=NAME_LENGTH, help_text="A name, old or new.")

    class Meta:
        model = Deployment
        fields = ["id", "device", "subject", "start", "end"]


class Deployments(TakesTurns, viewsets.ModelViewSet[Deployment]):
    """Who carried which device, and when. Fixes outside a device's windows are flagged."""

    queryset = Deployment.objects.in_force().select_related("device", "subject")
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
                if old:
                    drop_superseded_by(old)
                serializer.save(project=self.project, upload=None, **named)

    perform_update = perform_create

    def perform_destroy(self, instance: Deployment) -> None:
        with redeploying(self.project, [instance.device_id]):
            drop_superseded_by(instance)
            instance.delete()


class MarkSerializer(serializers.ModelSerializer[Mark]):
    subject = RowOfProject(queryset=Subject.objects.all())
    author = serializers.StringRelatedField[Any](allow_null=True)

    class Meta:
        model = Mark
        fields = ["id", "subject", "devices", "start", "end", "verdict", "author", "created"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["end"] < attrs["start"]:
            raise serializers.ValidationError({"end": "This is before the start."})
        return attrs


class Marks(
    TakesTurns,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Mark],
):
    """Flag fixes by hand, or keep ones that a rule flagged. For one fix, `end` equals `start`."""

    queryset: QuerySet[Mark] = Mark.objects.select_related("author")
    serializer_class = MarkSerializer

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.instance = add_mark(**serializer.validated_data, author=self.user)

    def perform_destroy(self, instance: Mark) -> None:
        remove_mark(instance)
