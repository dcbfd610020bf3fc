from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.models import Job, Lane, State
from apps.jobs.tasks import wake
from apps.projects.rest import ProjectView
from lachesis.errors import InputError


class JobSerializer(serializers.ModelSerializer[Any]):
    url = serializers.SerializerMethodField()
    error = serializers.SerializerMethodField()
    kind = serializers.SerializerMethodField()
    author = serializers.StringRelatedField[Any](allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "url", "kind", "title", "state", "progress", "note", "error"),
            *("lane", "author", "created", "finished"),
        ]
        read_only_fields = fields

    def get_url(self, job: Job) -> str:
        return self.context["request"].build_absolute_uri(job.get_absolute_url())

    def get_error(self, job: Job) -> str | None:
        return job.error or None

    def get_kind(self, job: Job) -> str:
        return job.kind.partition(".")[2]


class Jobs(ProjectView, viewsets.ReadOnlyModelViewSet[Any]):
    """Uploads and runs together, newest first."""

    queryset: QuerySet[Any] = Job.objects.select_related("author")
    serializer_class = JobSerializer

    @extend_schema(parameters=[OpenApiParameter("state", enum=State.values, many=True)])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return super().list(request, *args, **kwargs)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        states = set(self.request.query_params.getlist("state"))
        return queryset.filter(state__in=states.intersection(State.values)) if states else queryset

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, **_: Any) -> Response:
        """Stop a job that has not ended. Nothing that it had made is kept."""
        job = self.get_object()
        if not job.cancel():
            raise InputError("This job has already ended.")
        return Response(self.get_serializer(job).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, **_: Any) -> Response:
        """Queue a failed job again, once its cause has gone."""
        job = self.get_object()
        fresh = {"attempts": 0, "error": "", "progress": 0, "lane": Lane.PROJECT}
        if not job.move([State.FAILED], State.QUEUED, **fresh):
            raise InputError("Only a job that has failed can be tried again.")
        return self.accepted(job)

    def accepted(self, job: Job) -> Response:
        wake(self.project.pk)
        data = self.get_serializer(job).data
        return Response(data, status.HTTP_202_ACCEPTED, headers={"Location": data["url"]})
