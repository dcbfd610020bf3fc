"""The Driving page, and the signals that it draws."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from uuid import UUID

import polars as pl
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.api.queries import ChoiceQuery, Instant, WorkspaceView
from apps.explorer.pages import render_page
from apps.explorer.wire import answer
from apps.runs.models import Run
from apps.runs.results import read_output
from apps.tracks.store import FixStore

# Over five hours of motion from sensors. A longer drive is thinned.
MOST_ROWS = 200_000
SIGNALS = ("speed_mps", "longitudinal", "lateral", "yaw_rate", "jolt")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_2200_MS = 7_258_118_400_000


@require_safe
def driving(request: HttpRequest, project: UUID) -> HttpResponseBase:
    return render_page(request, project, "driving/driving.html")


class SpanQuery(ChoiceQuery):
    subject = serializers.ListField(child=serializers.UUIDField(), min_length=1, max_length=1)
    start = Instant(min_value=0, max_value=_YEAR_2200_MS * 1_000)
    end = Instant(min_value=0, max_value=_YEAR_2200_MS * 1_000)


class Signals(WorkspaceView):
    query_class = SpanQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        """One subject's motion and fixes over a span of time."""
        run, _output = self.output("motion")
        (subject,) = self.query["subject"]
        start, end = (_EPOCH + timedelta(microseconds=self.query[key]) for key in ("start", "end"))
        motion = _motion_of(run, subject).filter(pl.col("time").is_between(start, end))
        fixes = FixStore(self.project).read([subject], start, end)
        fixes = fixes.filter(pl.col("flag").is_null()) if "flag" in fixes else fixes
        return answer(
            {
                "motion": _thinned(motion).select("time", pl.col(SIGNALS).round(3)),
                "path": _thinned(fixes).select("time", pl.col("lon", "lat").round(6)),
            }
        )


@lru_cache(maxsize=2)
def _motion_of(run: Run, subject: UUID) -> pl.DataFrame:
    return read_output(run, "motion", [subject]).select("time", *SIGNALS)


def _thinned(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.gather_every(rows.height // MOST_ROWS + 1)
