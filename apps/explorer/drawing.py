"""What the map draws in one view: thinned tracks, and the weightiest marks of each layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import shapely

from apps.explorer.caching.tables import intervals, label_column
from apps.runs.models import Run
from lachesis.analyses.declaration import Kind
from lachesis.maps.atlas import Atlas, Choice
from lachesis.maps.plane import Window, project
from lachesis.maps.thinning import thin
from lachesis.maps.timeline import holding
from lachesis.tables.fixes import TIME

TRACK_VERTICES = 50_000
LAYER_VERTICES = 25_000
MOST_MARKS = {Kind.DESTINATIONS: 250, Kind.TRIPS: 1_000, Kind.LINES: 400}
MOST_POINTS = 2_500
# A figure is drawn once, and so can have this many times the marks and vertices.
PRINTING = 20
# The first of these that an output has decides the size of its marks, and which are drawn.
WEIGHTS = ("total_s", "trips", "duration_s")
# What marks are coloured and labelled by.
_TELLING = ("subject", "start", "time", "speed_mps", "name", "role", "flag", "event", "confidence")


@dataclass(frozen=True)
class Screen:
    window: Window
    pixel: int  # in the plane's units


def draw_tracks(
    atlas: Atlas, run: Run | None, choice: Choice, screen: Screen
) -> dict[str, pl.DataFrame]:
    tracks = atlas.chosen(choice)
    lines = [(track.x, track.y, track.time, track.gap) for track in tracks.values()]
    thinned = thin(lines, screen.window, screen.pixel, TRACK_VERTICES)
    stops = intervals(run, "stays", list(tracks))
    drawn = {}
    for (subject, track), (rows, joined) in zip(tracks.items(), thinned, strict=True):
        labels = np.array([-1, *np.searchsorted(atlas.labels, track.labels)], np.int32)
        starts, ends = stops[subject]
        drawn[subject] = pl.DataFrame(
            {
                "x": track.x[rows],
                "y": track.y[rows],
                "joined": joined.view(np.uint8),
                "time": pl.Series(track.time[rows]).cast(TIME),
                "speed": track.speed[rows].round(3),
                "label": labels[track.label[rows]],
                "stopped": holding(starts, ends, track.time[rows]).view(np.uint8),
            }
        )
    return drawn


def draw_layer(
    table: pl.DataFrame, kind: Kind, screen: Screen, *, printing: bool = False
) -> dict[str, Any]:
    """`marks` are the rows in view, heaviest first. Lines have `vertices`, each of a `mark`."""
    lasts = kind is Kind.TRIPS and "duration_s" not in table.columns
    otherwise = (pl.col("end") - pl.col("start")).dt.total_seconds() if lasts else pl.lit(None)
    weight = next((pl.col(name) for name in WEIGHTS if name in table.columns), otherwise)
    table = table.with_columns(weight=weight.cast(pl.Float64))
    boxes = (table[name] for name in ("_x", "_y", "_width", "_height"))
    seen = table.filter(table["_placed"] & pl.Series(screen.window.touches(*boxes)))
    named = [pl.col("name").is_not_null()] if kind is Kind.DESTINATIONS and "name" in seen else []
    times = PRINTING if printing else 1
    marks = seen.top_k(times * MOST_MARKS.get(kind, MOST_POINTS), by=[*named, "weight"])
    marks = marks.sort(*named, "weight", "_key", descending=True, nulls_last=True)
    telling = [pl.col(name) for name in _TELLING if name in marks.columns]
    if label := label_column(marks):
        telling.append(pl.col(label).alias("label"))
    return {
        "chosen": table.height,
        "in_view": seen.height,
        "heaviest": table["weight"].fill_nan(None).max(),
        "marks": marks.select(*telling, "weight", key="_key", x="_x", y="_y"),
        "vertices": vertices(marks, screen, times * LAYER_VERTICES)
        if "geometry" in marks
        else None,
    }


def vertices(lines: pl.DataFrame, screen: Screen | None = None, most: int = 0) -> pl.DataFrame:
    points, mark = shapely.get_coordinates(
        shapely.from_wkb(lines["geometry"].to_numpy()), return_index=True
    )
    x, y = project(*points.T)
    rows, joined = np.arange(len(x)), np.diff(mark, prepend=-1) == 0
    if screen:
        [(rows, joined)] = thin([(x, y, mark, 0)], screen.window, screen.pixel, most)
    return pl.DataFrame(
        {"x": x[rows], "y": y[rows], "joined": joined.view(np.uint8), "mark": mark[rows]}
    )


def paths(lines: pl.Series) -> pl.Series:
    """WKB lines as lists of [lon, lat]."""
    points, line = shapely.get_coordinates(shapely.from_wkb(lines.to_numpy()), return_index=True)
    grouped = pl.DataFrame({"line": line, "path": points.round(6)}).group_by("line").agg("path")
    every = pl.DataFrame({"line": np.arange(len(lines))})
    return every.join(grouped, "line", "left", maintain_order="left")["path"]
