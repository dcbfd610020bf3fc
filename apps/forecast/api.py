from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

import polars as pl
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.forecast.store import current_run, finished_runs, forecaster_of, track_of
from apps.live.protocols import MAX_BATCH_FIXES, LiveFix, Name
from apps.projects.models import Project
from apps.projects.rest import ProjectView, RowOfProject
from apps.runs.models import Run
from apps.runs.results import with_names
from apps.runs.tables import table_of
from apps.tracks.models import Subject
from apps.tracks.signals import wanting_fixes
from lachesis.errors import InputError, ParamError
from lachesis.forecast.model import Forecaster
from lachesis.forecast.predicting import apply, paths
from lachesis.forecast.timeline import SENSED
from lachesis.tables.fixes import OPTIONAL, REQUIRED
from lachesis.tables.tracks import arrange

MOST_PREDICTIONS = 10_000
_FIXES = pl.Schema({**REQUIRED, "subject": pl.String()} | {name: OPTIONAL[name] for name in SENSED})
_WHICH_MODEL = "A look-ahead run, whose model is used. By default, the latest."


class RecentFixes(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    fixes: list[LiveFix] = Field(min_length=1, max_length=MAX_BATCH_FIXES, fail_fast=True)
    subject: Name | None = Field(
        None, description="The name of the subject, for fixes that give none. It may be a new one."
    )
    model: UUID | None = Field(None, description=_WHICH_MODEL)


class SubjectQuery(serializers.Serializer[Any]):
    subject = RowOfProject(queryset=Subject.objects.all())
    model = serializers.UUIDField(required=False, help_text=_WHICH_MODEL)


class TrackQuery(SubjectQuery):
    since = serializers.DateTimeField(required=False, help_text="By default, the test's start.")
    limit = serializers.IntegerField(default=500, min_value=1, max_value=MOST_PREDICTIONS)


class PathQuery(SubjectQuery):
    at = serializers.DateTimeField(required=False, help_text="By default, the latest fix.")


class Predicting(ProjectView):
    def chosen_run(self, pk: UUID | None) -> Run:
        if pk is None:
            if run := current_run(self.project):
                return run
            raise InputError("This project has no look-ahead model. Run look-ahead to train one.")
        if run := finished_runs().filter(project=self.project, pk=pk).first():
            return run
        raise ParamError({"model": "The project has no such look-ahead model."})

    def answer(self, run: Run, names: dict[str, str], **found: Any) -> Response:
        model = forecaster_of(run)
        about = {"model": run.pk, "method": model.method.name, "horizon_s": model.scales.horizon_s}
        for key, value in found.items():
            about[key] = (
                with_names(value, names).to_dicts() if isinstance(value, pl.DataFrame) else value
            )
        return Response(about)


class Forecast(Predicting):
    parser_classes = [parsers.JSONParser]

    @extend_schema(request=RecentFixes, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, **_: Any) -> Response:
        """A prediction from each of some recent fixes, and the path ahead. Nothing is stored."""
        try:
            asked = RecentFixes.model_validate(request.data)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            where = ".".join(map(str, first["loc"]))[:80] or "body"
            raise ParamError({where: f"{first['msg']}."}) from None
        run = self.chosen_run(asked.model)
        names = [fix.subject or asked.subject or "" for fix in asked.fixes]
        known = self.project.subjects.filter(name__in=set(names)).values_list("name", "pk")
        ids = {name: name for name in names} | {name: str(pk) for name, pk in known}
        columns = {name: [getattr(fix, name) for fix in asked.fixes] for name in _FIXES}
        columns["subject"] = [ids[name] for name in names]
        tracks, model = arrange(pl.DataFrame(columns, _FIXES)), forecaster_of(run)
        return self.answer(
            run,
            {pk: name for name, pk in ids.items() if name},
            predictions=apply(model, tracks),
            path=paths(model, tracks),
        )


class Track(Predicting):
    @extend_schema(parameters=[TrackQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """Predictions along a stored track. `earlier` and `later` are other values of `since`."""
        wanting_fixes.send(Project, project=self.project)
        query = self.valid(TrackQuery)
        run, subject, limit = self.chosen_run(query.get("model")), query["subject"], query["limit"]
        model, track = forecaster_of(run), track_of(self.project, subject)
        times = track["time"]
        since = query.get("since") or table_of(run, "look_ahead_summary")["test_from"].item()
        first = (times < since).sum() if since else track.height
        if first == track.height and "since" not in query:
            first = max(first - limit, 0)
        shown = times[first : first + limit]
        if len(shown):
            track = _around(model, track, shown[0], shown[-1])
        return self.answer(
            run,
            {str(subject.pk): subject.name},
            predictions=apply(model, track, pl.col("time").is_in(shown.implode())),
            earlier=times[max(first - limit, 0)] if first else None,
            later=times[first + limit] if first + limit < len(times) else None,
        )


class Path(Predicting):
    @extend_schema(parameters=[PathQuery], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """The path ahead of a subject, from its last stored fix at or before a moment."""
        query = self.valid(PathQuery)
        if "at" not in query:
            wanting_fixes.send(Project, project=self.project)
            query["subject"].refresh_from_db()
        run, subject = self.chosen_run(query.get("model")), query["subject"]
        model, track = forecaster_of(run), track_of(self.project, subject)
        if "at" in query:
            track = track.head(int((track["time"] <= query["at"]).sum()))
        if track.height:
            track = _around(model, track, track["time"][-1], track["time"][-1])
        return self.answer(run, {str(subject.pk): subject.name}, path=paths(model, track))


class Models(ProjectView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """The look-ahead models, latest first. Each has the id of the run that gave it."""
        runs = self.paginate_queryset(finished_runs().filter(project=self.project)) or []
        return self.get_paginated_response([self.described(run) for run in runs])

    def described(self, run: Run) -> dict[str, Any]:
        file = reverse("runs-model", args=[run.project_id, run.pk, "look_ahead_model"])
        return {
            "id": run.pk,
            "finished": run.finished,
            "reused_from": run.model_id,
            "file": self.request.build_absolute_uri(file),
            **table_of(run, "look_ahead_summary").row(0, named=True),
            "scorecard": table_of(run, "look_ahead_scorecard").to_dicts(),
        }


def _around(model: Forecaster, track: pl.DataFrame, start: datetime, end: datetime) -> pl.DataFrame:
    """All that bears on predictions between these times, and on whether they came true."""
    margin = timedelta(seconds=model.scales.memory_s + 1)
    return track.filter(pl.col("time").is_between(start - margin, end + margin))
