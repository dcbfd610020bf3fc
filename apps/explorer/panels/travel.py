"""What the workspace shows of modes, driving events and roles beyond their own rows."""

from typing import Any

import polars as pl

from apps.explorer.caching.tables import chosen_rows, optional_table, table_of
from apps.explorer.drawing import vertices
from apps.explorer.panels.destinations import readable
from apps.explorer.panels.labelled import LABEL_COLUMNS
from apps.runs.models import Run
from apps.travel.tables import oldest_first
from lachesis.maps.atlas import Choice

# Outputs that the map can draw in place of trips.
MOVES = ["legs", "roles"]
MOST_CHARTED = 40  # subjects
MOST_RELATED = 30
_KINDS = {name: LABEL_COLUMNS[name] for name in ("legs", "events", "roles")}


def present(run: Run) -> dict[str, list[str]]:
    """The labels that occur in each of these outputs."""
    tables = {name: optional_table(run, name) for name in _KINDS}
    return {
        name: rows[_KINDS[name]].drop_nulls().unique().sort().to_list()
        for name, rows in tables.items()
        if rows is not None
    }


def related(run: Run, name: str, row: pl.DataFrame) -> dict[str, Any]:
    """The `legs` and `roles` at a row's time, a role's `loop`, and the id of any `label` on it."""
    if name not in ("trips", "drives", *_KINDS):
        return {}
    values = row.row(0, named=True)

    def during(output: str, start: Any, end: Any) -> pl.DataFrame:
        meets = (pl.col("start") < end) & (pl.col("end") > start)
        return table_of(run, output).filter(meets, subject=values["subject"]).head(MOST_RELATED)

    found: dict[str, Any] = {
        output: readable(during(output, values["start"], values["end"]))
        for output in MOVES
        if output != name and optional_table(run, output) is not None
    }
    if values.get("loop_start"):
        loop = during("roles", values["loop_start"], values["loop_end"])
        found |= {"loop": readable(loop), "loop_vertices": vertices(loop.filter("_placed"))}
    if values.get("source") == "label":
        middle = values["start"] + (values["end"] - values["start"]) / 2
        labels = oldest_first(run.project, _KINDS[name]).filter(subject=values["subject"])
        label = labels.filter(time__lte=middle, end__gte=middle).last()
        found["label"] = label and label.id
    return found


def split(run: Run, choice: Choice) -> dict[str, Any]:
    """The chosen legs by mode: `overall`, and for the subjects who travelled longest."""
    legs = chosen_rows(run, "legs", choice)
    totals = pl.sum("duration_s", "distance_m"), pl.len().alias("legs")
    subjects = legs.group_by("subject").agg(pl.sum("duration_s"))
    charted = subjects.top_k(MOST_CHARTED, by=["duration_s", "subject"])
    theirs = legs.join(charted, "subject", "semi")
    return {
        "subjects": subjects.height,
        "overall": legs.group_by("mode").agg(*totals),
        "by_subject": theirs.group_by("subject", "mode").agg(*totals),
        "models": {
            source: {part: table_of(run, f"{name}_{part}") for part in ("model", "scorecard")}
            for source, name in (("GPS", "mode"), ("sensors", "sensor_mode"))
        },
    }


def roles(run: Run, choice: Choice, plotted: str) -> dict[str, Any]:
    """The chosen car `trips` of one of the `subjects`, and how the run meets corrections."""
    rows = chosen_rows(run, "roles", choice)
    subjects = rows["subject"].unique(maintain_order=True).to_list()
    subject = plotted if plotted in subjects else next(iter(subjects), "")
    columns = ("_key", "subject", "start", "end", "role", "source", "style_x", "style_y")
    return {
        "subjects": subjects,
        "subject": subject,
        "trips": rows.filter(subject=subject).select(columns),
        "scores": table_of(run, "role_scorecard"),
        "fingerprints": optional_table(run, "fingerprint_scorecard"),
    }
