from typing import Any

import numpy as np
import polars as pl
from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from apps.explorer.api.queries import ChoiceQuery, Instant, WorkspaceView
from apps.explorer.caching.fixes import atlas_of
from apps.explorer.caching.tables import chosen_rows, intervals
from apps.explorer.panels import labelled, travel
from apps.explorer.wire import answer
from apps.runs.results import outputs_of
from lachesis.maps import timeline

MOST_BINS = 4_000
MOST_FRAMES = 64


class BinsQuery(ChoiceQuery):
    start = Instant()
    end = Instant()
    bins = serializers.IntegerField(min_value=1, max_value=MOST_BINS)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["end"] <= attrs["start"]:
            raise serializers.ValidationError({"end": "This is not after the start."})
        edges = np.linspace(attrs["start"], attrs["end"], attrs["bins"] + 1).astype(np.int64)
        return attrs | {"edges": edges}


class Activity(WorkspaceView):
    query_class = BinsQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        tracks = atlas_of(self.project).of(self.choice.subjects).values()
        return answer({"fixes": timeline.count_fixes(tracks, self.query["edges"]).tolist()})


class Lanes(WorkspaceView):
    query_class = BinsQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        """A character for each bin: the ninths of it spent in stops, or a space if unknown."""
        tracks, edges = (
            atlas_of(self.project).of(self.choice.subjects or ()),
            self.query["edges"],
        )
        lanes = {}
        for subject, (starts, ends) in intervals(self.run(), "stays", list(tracks)).items():
            ninths = np.ceil(9 * timeline.share_within(starts, ends, edges)).astype(np.uint8)
            known = timeline.recorded(tracks[subject], edges) | (ninths > 0)
            lanes[subject] = np.where(known, ninths + ord("0"), ord(" ")).tobytes().decode()
        return answer(lanes)


class LabelLanes(WorkspaceView):
    query_class = BinsQuery

    def get(self, request: Request, name: str, **_: Any) -> HttpResponse:
        run, _output = self.output(name)
        if name not in labelled.LABEL_COLUMNS:
            return answer({})
        return answer(labelled.lanes(run, name, self.choice, self.query["edges"]))


class FramesQuery(BinsQuery):
    bins = serializers.IntegerField(min_value=1, max_value=MOST_FRAMES)


class Frames(WorkspaceView):
    query_class = FramesQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        """Where each subject was at each edge of the bins, one subject after another."""
        tracks = atlas_of(self.project).of(self.choice.subjects)
        found = {
            name: timeline.positions(track, self.query["edges"]) for name, track in tracks.items()
        }
        found = {name: xy for name, xy in found.items() if xy.max() != timeline.UNKNOWN}
        x, y = np.hstack([np.empty((2, 0), np.int64), *found.values()])
        return answer({"subjects": list(found), "positions": pl.DataFrame({"x": x, "y": y})})


class MomentQuery(ChoiceQuery):
    stops = serializers.ChoiceField(["stays", "activities"], default="stays")
    moves = serializers.ChoiceField(travel.MOVES, default=None)


class Moment(WorkspaceView):
    query_class = MomentQuery

    def get(self, request: Request, **_: Any) -> HttpResponse:
        """The stop or trip that fills most of a short span of time."""
        run = self.run()
        start, end = (pl.col(name).dt.epoch("us") for name in ("start", "end"))
        overlap = end.clip(upper_bound=self.choice.end) - start.clip(self.choice.start)
        # Where legs or car trips are what is coloured, a click near one is meant for it.
        for names in ([self.query["moves"]], [self.query["stops"], "trips"]):
            found = [
                (length, name, key)
                for name in names
                if run and name in outputs_of(run)
                for length, key in chosen_rows(run, name, self.choice)
                .select(overlap, "_key")
                .rows()
            ]
            if found:
                return answer({"pick": ":".join(max(found)[1:])})
        return answer({"pick": None})
