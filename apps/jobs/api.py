from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.models import Job, Lane, State
from apps.jobs.queries import MomentField, Paged, Strict
from apps.jobs.tasks import wake
from apps.jobs.waiting import MOST_WAIT_S, wait_for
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
            *("id", "url", "kind", "title", "state", "progress", "remaining_s", "note"),
            *("error", "lane", "author", "created", "finished"),
        ]
        read_only_fields = fields

    def get_url(self, job: Job) -> str:
        return self.context["request"].build_absolute_uri(job.get_absolute_url())

    def get_error(self, job: Job) -> str | None:
        return job.error or None

    def get_kind(self, job: Job) -> str:
        return job.kind.partition(".")[2]


class JobsQuery(Paged):
    state = serializers.ListField(child=serializers.ChoiceField(State.values), required=False)
    since = MomentField(required=False, help_text="Jobs that were asked for from then on.")
    until = MomentField(required=False, help_text="Jobs that had been asked for by then.")


class JobQuery(Strict):
    wait = serializers.IntegerField(
        min_value=0,
        default=0,
        help_text="Answer once the job is neither queued nor running, or after so many seconds "
        f"({MOST_WAIT_S} at most).",
    )


class Jobs(ProjectView, viewsets.ReadOnlyModelViewSet[Any]):
    """Uploads and runs together, newest first."""

    queryset: QuerySet[Any] = Job.objects.select_related("author")
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobsQuery])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Newest first."""
        return self.listed(self.get_queryset(), self.valid(JobsQuery))

    def listed(self, jobs: QuerySet[Any], query: dict[str, Any]) -> Response:
        lookups = {"state": "state__in", "since": "created__gte", "until": "created__lte"}
        jobs = jobs.filter(**{lookups[name]: query[name] for name in lookups if name in query})
        page = self.paginate_queryset(jobs)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(parameters=[JobQuery])
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """How the job stands, and what it has given."""
        if seconds := self.valid(JobQuery)["wait"]:
            wait_for(self.get_object(), seconds)
        return super().retrieve(request, *args, **kwargs)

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
