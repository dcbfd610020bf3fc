"""Questions to a fitted routine."""

from typing import Any

import polars as pl
from django.db import transaction
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.queries import MomentField
from apps.jobs.tasks import wake
from apps.projects.models import Role
from apps.projects.rest import ProjectView, RowOfProject
from apps.routines.fitted import routine_in, run_with_routines, sources_of
from apps.routines.models import Synthesis
from apps.runs.api import FILE
from apps.runs.downloads import download
from apps.runs.hiding import hider
from apps.runs.models import Run
from apps.runs.queries import Exporting, SubjectField, SubjectsField
from apps.runs.results import subject_names, with_names
from apps.runs.tables import table_of
from apps.simulation.sources import note_sources
from apps.tracks.api.uploads import UploadSerializer
from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError
from lachesis.io.export import formats_for
from lachesis.routines.questions import MAX_TRACKED_WEEKS, FittedRoutine

MAX_WEEKS, MAX_SAVED_SUBJECTS, MAX_STAYS = 1000, 20, 20_000
MAX_JSON_ROWS = 250_000
ROWS: dict[Any, Any] = {200: OpenApiTypes.OBJECT, **FILE}


def _format(kind: Kind) -> serializers.ChoiceField:
    return serializers.ChoiceField(["json", *formats_for(kind)], default="json")


class Whose(serializers.Serializer[Any]):
    subject = SubjectField(
        required=False,
        help_text="Whose routine, by name or id. Not needed for the only one, or a group's.",
    )
    run = RowOfProject(
        queryset=Run.objects.done(), required=False, help_text="By default, the latest."
    )


class Placed(Whose):
    """For answers that hold positions."""

    sensitive = Exporting().fields["sensitive"]
    sensitive_m = Exporting().fields["sensitive_m"]


class WhereQuery(Placed):
    when = serializers.CharField(
        required=False, help_text="A local time, such as Tuesday 15:00. By default, all week."
    )
    format = _format(Kind.TABLE)


class OthersQuery(Whose):
    other = SubjectsField(help_text="The subjects to score, by name or id. By default, all.")
    since = MomentField(required=False)
    until = MomentField(required=False)


class ScoredStaySerializer(serializers.Serializer[Any]):
    start = MomentField()
    end = MomentField()
    lon = serializers.FloatField(min_value=-180, max_value=180)
    lat = serializers.FloatField(min_value=-90, max_value=90)


class ScoredHistorySerializer(Whose):
    stays = serializers.ListField(child=ScoredStaySerializer(), min_length=1, max_length=MAX_STAYS)


class Drawing(Whose):
    weeks = serializers.IntegerField(min_value=1, max_value=MAX_TRACKED_WEEKS, default=1)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)
    synthesis = serializers.ChoiceField(["markovian", "non-markovian"], default="markovian")


class WeeksQuery(Drawing, Placed):
    weeks = serializers.IntegerField(min_value=1, max_value=MAX_WEEKS, default=1)
    format = _format(Kind.POINTS)


class TrackQuery(Drawing, Placed):
    format = _format(Kind.FIXES)


class NewSynthesisSerializer(Drawing):
    name = serializers.CharField(max_length=60, default="synthesized")
    count = serializers.IntegerField(min_value=1, max_value=MAX_SAVED_SUBJECTS, default=1)


class RoutineView(ProjectView):
    parser_classes = [parsers.JSONParser]
    run: Run

    def asked(self, query_class: type[Whose]) -> tuple[FittedRoutine, dict[str, Any]]:
        query = self.valid(query_class)
        self.run, subject = run_with_routines(self.project, query.get("run")), query.get("subject")
        return routine_in(self.run, subject and subject.pk), query

    def rows(self, table: pl.DataFrame) -> Response:
        return Response({"results": with_names(table, subject_names(self.project)).to_dicts()})

    def answer(
        self, name: str, table: pl.DataFrame, kind: Kind, query: dict[str, Any]
    ) -> HttpResponseBase:
        if query["format"] == "json" and table.height > MAX_JSON_ROWS:
            raise InputError(
                f"That is over {MAX_JSON_ROWS:,} rows. Ask for fewer weeks, or a file."
            )
        table = hider(self.project, query)(table)
        if query["format"] == "json":
            return self.rows(table)
        if kind is not Kind.FIXES:
            table = with_names(table, subject_names(self.project))
        return download(self.project, name, [table], kind, query["format"])


class Where(RoutineView):
    @extend_schema(parameters=[WhereQuery], responses=ROWS)
    def get(self, request: Request, **_: Any) -> HttpResponseBase:
        """Places by probability at a time of the week. A null destination is elsewhere."""
        routine, query = self.asked(WhereQuery)
        return self.answer("whereabouts", routine.where(query.get("when")), Kind.TABLE, query)


class Likelihood(RoutineView):
    write_role = Role.VIEWER  # Its POST only asks.

    @extend_schema(parameters=[OthersQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """How likely other subjects' stops are under a routine, or those of a span of time."""
        routine, query = self.asked(OthersQuery)
        stays = table_of(self.run, "stays")
        if others := query.get("other"):
            stays = stays.filter(pl.col("subject").is_in([str(each.pk) for each in others]))
        return self.rows(routine.likelihood(stays, query.get("since"), query.get("until")))

    @extend_schema(request=ScoredHistorySerializer, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, **_: Any) -> Response:
        """How likely these stays are under a routine. Nothing is stored."""
        routine, body = self.asked(ScoredHistorySerializer)
        return self.rows(routine.likelihood(pl.DataFrame(body["stays"])))


def _drawn(query: dict[str, Any]) -> dict[str, Any]:
    markovian = query["synthesis"] == "markovian"
    return {"weeks": query["weeks"], "seed": query["seed"], "markovian": markovian}


class Weeks(RoutineView):
    @extend_schema(parameters=[WeeksQuery], responses=ROWS)
    def get(self, request: Request, **_: Any) -> HttpResponseBase:
        """Synthesized weeks, as visits."""
        routine, query = self.asked(WeeksQuery)
        return self.answer("synthesized", routine.synthesize(**_drawn(query)), Kind.POINTS, query)


class Track(RoutineView):
    @extend_schema(parameters=[TrackQuery], responses=ROWS)
    def get(self, request: Request, **_: Any) -> HttpResponseBase:
        """The same weeks along real paths: a file of fixes or, in JSON, the points of turning."""
        routine, query = self.asked(TrackQuery)
        draw = routine.waypoints if query["format"] == "json" else routine.track
        return self.answer("synthesized-track", draw(**_drawn(query)), Kind.FIXES, query)


class Subjects(RoutineView):
    serializer_class = UploadSerializer

    @extend_schema(request=NewSynthesisSerializer, responses={202: UploadSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        """Save synthesized weeks as simulated subjects. The answer is an upload, to poll."""
        routine, body = self.asked(NewSynthesisSerializer)
        with transaction.atomic():
            job = Synthesis.objects.create(
                project=self.project,
                author=self.user,
                title=f"{body['name']}.parquet",
                size=0,
                simulated=True,
                fitted_by=self.run,
                subject=routine.subject,
                name=body["name"],
                count=body["count"],
                **_drawn(body),
            )
            note_sources(job, sources_of(self.run, routine))
        wake(self.project.pk)
        data = self.get_serializer(job).data
        return Response(data, status.HTTP_202_ACCEPTED, headers={"Location": data["url"]})
