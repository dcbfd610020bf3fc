"""What a subject did about the time of an alert, and for a diversion what was expected."""

from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from apps.alerts.judges import normal_of
from apps.alerts.models import Alert
from apps.forecast.store import current_run, forecaster_of
from apps.live.recent import recent_fixes
from apps.tracks.store import FixStore
from lachesis.alerts.normal import Normal
from lachesis.alerts.tables import Cause
from lachesis.forecast.predicting import paths, surprises
from lachesis.forecast.timeline import usable

MOST_FIXES = 2_000
MOST_EXPECTED = 120
MOST_CELLS = 8_000
LEAST_MARGIN = timedelta(minutes=20)
MARGIN_DEG = 0.02


def evidence_for(alert: Alert) -> dict[str, list[dict[str, Any]]]:
    subject = str(alert.subject_id)
    margin = max(LEAST_MARGIN, (alert.time - alert.start) / 2)
    start, end = alert.start - margin, min(alert.end, alert.time + 12 * margin) + margin
    fixes = usable(recent_fixes(FixStore(alert.project), [subject], start, end))
    tables = {"actual": _thinned(fixes.select("time", "lon", "lat"), MOST_FIXES)}
    run = alert.run if alert.run and alert.run.has_results else current_run(alert.project)
    if run and fixes.height and Cause.OFF_ROUTE in alert.causes.split():
        model = forecaster_of(run)
        # The sum began at the first fix that was amiss, so the way ahead is from the one before.
        is_before = pl.col("time").lt if alert.cause == Cause.OFF_ROUTE else pl.col("time").le
        tables["ahead"] = paths(model, fixes.filter(is_before(alert.start))).drop("subject")
        during = pl.col("time").is_between(alert.start, alert.time)
        expected = surprises(model, fixes, during).drop_nulls("surprise").drop("subject")
        tables["expected"] = _thinned(expected, MOST_EXPECTED)
        if normal := normal_of(run):
            tables["usual_roads"] = _usual_roads(normal, alert, fixes)
    names = ("actual", "ahead", "expected", "usual_roads")
    return {name: tables[name].to_dicts() if name in tables else [] for name in names}


def _usual_roads(normal: Normal, alert: Alert, fixes: pl.DataFrame) -> pl.DataFrame:
    """The cells nearest to the alert, as far out as the fixes go."""

    def degrees_off(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        east = ((lon - alert.lon + 180) % 360 - 180) * np.cos(np.radians(alert.lat))
        return np.hypot(east, lat - alert.lat)

    lon, lat = normal.roads.of_owner(normal.owners(fixes["subject"][:1])[0])
    reach = 1.5 * degrees_off(fixes["lon"].to_numpy(), fixes["lat"].to_numpy()).max() + MARGIN_DEG
    cells = pl.DataFrame({"lon": lon.round(5), "lat": lat.round(5), "off": degrees_off(lon, lat)})
    return cells.filter(pl.col("off") <= reach).bottom_k(MOST_CELLS, by="off").drop("off")


def _thinned(table: pl.DataFrame, most: int) -> pl.DataFrame:
    return table.gather_every(table.height // most + 1)
