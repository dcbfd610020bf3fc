from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import Max, Q
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rest_framework import parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.forecast import answers
from apps.forecast.store import forecaster_of, runs_of
from apps.forecast.stretches import INSTANT, around, leading_up_to
from apps.jobs.queries import MomentField, Paged, Strict
from apps.live.protocols import MAX_BATCH_FIXES, LiveFix, Name
from apps.projects.models import Project
from apps.projects.rest import Conflict, ProjectView
from apps.runs.models import Run
from apps.runs.queries import SubjectField
from apps.runs.results import in_order_of, require_results, subject_names, with_names
from apps.runs.tables import table_of
from apps.tracks.signals import wanting_fixes
from apps.tracks.store import FixStore
from lachesis.errors import InputError, ParamError
from lachesis.forecast.predicting import apply, paths
from lachesis.forecast.tables import PATHS
from lachesis.forecast.timeline import SENSED
from lachesis.tables.fixes import OPTIONAL, REQUIRED
from lachesis.tables.tracks import arrange

MOST_PREDICTIONS = 10_000
END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
_FIXES = pl.Schema({**REQUIRED, "subject": pl.String()} | {name: OPTIONAL[name] for name in SENSED})
_WHICH_MODEL = "A look-ahead run, whose model is used. By default, the latest."


class RecentFixes(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    fixes: list[LiveFix] = Field(min_length=1, max_length=MAX_BATCH_FIXES, fail_fast=True)
    subject: Name | None = Field(
        None, description="The name of the subject, for fixes that give none. It may be a new one."
    )
    model: UUID | None = Field(None, description=_WHICH_MODEL)


class TrackQuery(Strict):
    subject = SubjectField(help_text="A subject's name or id.")
    model = serializers.UUIDField(required=False, help_text=_WHICH_MODEL)
    since = MomentField(required=False, help_text="By default, the test's start.")
    limit = serializers.IntegerField(default=500, min_value=1, max_value=MOST_PREDICTIONS)


class PathQuery(Strict):
    subject = SubjectField(
        required=False,
        help_text="A subject's name or id. By default, all whose last fix by then is so recent "
        "that their path has not ended.",
    )
    model = serializers.UUIDField(required=False, help_text=_WHICH_MODEL)
    at = MomentField(required=False, help_text="By default, the latest fix.")


class Predicting(ProjectView):
    def chosen_run(self, pk: UUID | None) -> Run:
        runs = runs_of(self.project)
        if pk:
            if not (run := runs.filter(pk=pk).first()):
                raise ParamError({"model": "The project has no such look-ahead model."})
            require_results(run)
            return run
        if run := runs.done().first():
            return run
        if run := runs.active().first():
            raise Conflict(f"The first look-ahead model is only {run.progress:.0%} trained.")
        raise InputError("This project has no look-ahead model. Run look-ahead to train one.")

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

    @extend_schema(request=RecentFixes, responses={200: answers.FORECAST})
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
        ids = {name: name for name in names} | self.ids_of(set(names))
        columns = {name: [getattr(fix, name) for fix in asked.fixes] for name in _FIXES}
        columns["subject"] = [ids[name] for name in names]
        tracks, model = arrange(pl.DataFrame(columns, _FIXES)), forecaster_of(run)
        return self.answer(
            run,
            {pk: name for name, pk in ids.items() if name},
            predictions=apply(model, tracks),
            path=paths(model, tracks),
        )

    def ids_of(self, names: set[str]) -> dict[str, str]:
        """A device may still send the name that its subject once had."""
        named = Q(name__in=names) | Q(former_names__has_any_keys=list(names))
        known = list(self.project.subjects.filter(named))
        former = {name: str(each.pk) for each in known for name in each.former_names}
        ids = former | {each.name: str(each.pk) for each in known}
        return {name: ids[name] for name in names if name in ids}


class Track(Predicting):
    @extend_schema(parameters=[TrackQuery], responses={200: answers.TRACK})
    def get(self, request: Request, **_: Any) -> Response:
        """Predictions along a stored track. `earlier` and `later` are other values of `since`."""
        wanting_fixes.send(Project, project=self.project)
        query = self.valid(TrackQuery)
        run, subject, limit = self.chosen_run(query.get("model")), query["subject"], query["limit"]
        since = query.get("since") or table_of(run, "look_ahead_summary")["test_from"].item()
        since = since or END_OF_TIME
        # Twice as many before, for when none follow and the last are shown instead.
        track = around(FixStore(self.project), subject, since, 2 * limit, limit + 1, _memory(run))
        times = track["time"]
        first = int((times < since).sum())
        if first == track.height and "since" not in query:
            first = max(first - limit, 0)
        shown = pl.int_range(pl.len()).is_between(first, first + limit, "left")
        return self.answer(
            run,
            {str(subject.pk): subject.name},
            predictions=apply(forecaster_of(run), track, shown),
            earlier=times[max(first - limit, 0)] if first else None,
            later=times[first + limit] if first + limit < len(times) else None,
        )


class Path(Predicting):
    @extend_schema(parameters=[PathQuery], responses={200: answers.PATH})
    def get(self, request: Request, **_: Any) -> Response:
        """The path ahead of a subject, or of each, from its last stored fix by some moment."""
        if "at" not in request.query_params:
            wanting_fixes.send(Project, project=self.project)
        query = self.valid(PathQuery)
        run, at = self.chosen_run(query.get("model")), query.get("at")
        if not (subject := query.get("subject")):
            return self.answer(run, subject_names(self.project), path=self.paths_of_all(run, at))
        moment = min(at or END_OF_TIME, END_OF_TIME) + INSTANT
        track = around(FixStore(self.project), subject, moment, 1, 0, _memory(run))
        path = paths(forecaster_of(run), track.filter(pl.col("time") < moment))
        return self.answer(run, {str(subject.pk): subject.name}, path=path)

    def paths_of_all(self, run: Run, at: datetime | None) -> pl.DataFrame:
        model, subjects = forecaster_of(run), self.project.subjects.located()
        found = [PATHS.to_frame()]
        at = at or subjects.aggregate(at=Max("last"))["at"]
        if at and at < END_OF_TIME and subjects.filter(first__lte=at).exists():
            reach = timedelta(seconds=model.scales.reach_s)
            heard = list(subjects.filter(first__lte=at, last__gte=at - reach))
            for tracks in leading_up_to(FixStore(self.project), heard, at, reach + _memory(run)):
                found.append(paths(model, tracks).filter(pl.col("time") >= at - reach))
        return in_order_of(subject_names(self.project), pl.concat(found))


class Models(ProjectView):
    @extend_schema(parameters=[Paged], responses={200: answers.MODELS})
    def get(self, request: Request, **_: Any) -> Response:
        """The look-ahead models, latest first. Each has the id of the run that gave it."""
        runs = self.paginate_queryset(runs_of(self.project).done()) or []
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


def _memory(run: Run) -> timedelta:
    """Fixes farther than this from a prediction bear neither on it nor on whether it came true."""
    return timedelta(seconds=forecaster_of(run).scales.memory_s + 1)
