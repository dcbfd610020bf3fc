"""What the workspace shows of activities: a stop's reasons, the timeline's lanes, and charts."""

from typing import Any

import polars as pl

from apps.explorer.caching.tables import chosen_rows, optional_table, prepared, table_of
from apps.runs.models import Run
from lachesis.activities.summaries import budgets, sequences
from lachesis.activities.tables import MODEL, UNKNOWN
from lachesis.maps.atlas import Choice

MOST_EVIDENCE = 100
MOST_CHARTED = 40  # subjects
MOST_STEPS = 60


def ranked(run: Run) -> list[str]:
    """The run's activities by the time spent on them, and "unknown" last."""
    if (rows := optional_table(run, "activities")) is None:
        return []
    totals = rows.group_by("activity").agg(pl.sum("duration_s"))
    order = (pl.col("activity") == UNKNOWN, -pl.col("duration_s"), "activity")
    return totals.sort(order)["activity"].to_list()


def workings(run: Run, subject: str, stop_start: Any) -> dict[str, Any]:
    """A stop's `parts`, which are its rows of activities, and the POIs' say in them."""
    if (rows := optional_table(run, "activities")) is None:
        return {}
    scores, evidence = (
        table_of(run, name).filter(subject=subject, start=stop_start)
        for name in ("scores", "evidence")
    )
    weightiest = evidence.sort("share", descending=True, maintain_order=True).head(MOST_EVIDENCE)
    return {
        "parts": rows.filter(subject=subject, stop_start=stop_start),
        "scores": scores,
        "evidence": prepared(weightiest.rename({"nearest_lon": "lon", "nearest_lat": "lat"})),
    }


def summary(run: Run, choice: Choice) -> dict[str, Any]:
    """Budgets and sequences of the chosen stops, and the scores of the run's model."""
    rows = chosen_rows(run, "activities", choice)
    spent = budgets(rows)
    subjects = rows.group_by("subject").agg(pl.sum("duration_s"))
    charted = subjects.top_k(MOST_CHARTED, by=["duration_s", "subject"])["subject"]
    is_charted = pl.col("subject").is_in(charted.implode())

    def by(group: str, table: pl.DataFrame = spent) -> pl.DataFrame:
        return table.group_by("activity", group=group).agg(pl.sum("duration_s"))

    steps = sequences(rows.filter(is_charted)).with_columns(steps=pl.len().over("subject"))
    return {
        "subjects": subjects.height,
        "by_subject": by("subject", spent.filter(is_charted)),
        "by_season": by("season"),
        "by_light": by("light"),
        "steps": steps.filter(pl.col("step") <= MOST_STEPS),
        "model": table_of(run, f"{MODEL}_model"),
        "scorecard": table_of(run, f"{MODEL}_scorecard"),
    }
