"""Two runs side by side: their settings, and the size of what they found."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from apps.explorer.caching.tables import bulky, chosen_rows, is_drawn
from apps.runs.models import Run
from apps.runs.results import outputs_of, resolved_params
from lachesis.analyses import registry
from lachesis.analyses.methods import settings
from lachesis.maps.atlas import Choice


def compare(runs: Sequence[Run], choice: Choice) -> dict[str, list[dict[str, Any]]]:
    """Rows of a `title` and a value for each run. Settings are listed only where they differ."""
    chosen = _side_by_side([_settings(run) for run in runs])
    figures = [_figures(run, choice) for run in runs]
    if all("stays" in outputs_of(run) for run in runs):
        stays = [chosen_rows(run, "stays", choice) for run in runs]
        for own, ours, theirs in zip(figures, stays, reversed(stays), strict=True):
            own["Stops that the other run lacks", "number"] = count_unshared(ours, theirs)
    return {
        "settings": [row for row in chosen if len(set(row["values"])) > 1],
        "figures": _side_by_side(figures),
    }


def count_unshared(ours: pl.DataFrame, theirs: pl.DataFrame) -> int:
    """How many of our intervals overlap none of theirs for the same subject."""
    theirs = theirs.select("subject", began="start", ended="end").sort("began")
    paired = ours.sort("end").join_asof(
        theirs, left_on="end", right_on="began", by="subject", check_sortedness=False
    )
    return int((paired["ended"] < paired["start"]).fill_null(True).sum())


def _settings(run: Run) -> dict[tuple[str, str], Any]:
    resolved, words = resolved_params(run), {}
    for step in run.plan.steps:
        output = step.analysis.gives[0]
        if len(registry.providers(output.name)) > 1:
            words[f"{output.title} found by", "text"] = step.name
        for name, value in settings(step, resolved.get(step.name)).items():
            words[step.analysis.params.model_fields[name].title or name, "text"] = value
    return words


def _figures(run: Run, choice: Choice) -> dict[tuple[str, str], Any]:
    figures: dict[tuple[str, str], Any] = {}
    for name, output in outputs_of(run).items():
        if is_drawn(output) and name not in bulky(run):
            rows = chosen_rows(run, name, choice)
            figures[output.title, "number"] = rows.height
            if "duration_s" in rows.columns:
                durations = rows["duration_s"].fill_nan(None)
                figures[f"{output.title}, total time", "duration"] = durations.sum()
                figures[f"{output.title}, median time", "duration"] = durations.median()
    return figures


def _side_by_side(sides: Sequence[dict[tuple[str, str], Any]]) -> list[dict[str, Any]]:
    rows = dict.fromkeys(row for side in sides for row in side)
    return [
        {"title": title, "type": kind, "values": [side.get((title, kind)) for side in sides]}
        for title, kind in rows
    ]
