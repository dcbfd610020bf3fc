"""Tracks whose alerts are known."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import polars as pl

from lachesis.alerts.fitting import calibrate
from lachesis.forecast.fitting import fit
from lachesis.simulate.fleet import MONDAY, delivery_fleet
from lachesis.tables.fixes import REQUIRED

START = datetime(2024, 3, 4, 6, tzinfo=UTC)
TEST_FROM = MONDAY + timedelta(days=21)


def journey(*legs, subject="a", lon=11.0, start=START):
    """Legs are ("drive" | "back" | "stand" | "off", minutes). A fix a minute, 500 m apart."""
    rows, minute, steps = [(subject, start, lon, 46.0)], 0, 0
    for kind, minutes in legs:
        for _ in range(minutes):
            minute, steps = minute + 1, steps + {"drive": 1, "back": -1}.get(kind, 0)
            east = (lon + steps * 0.0065 + minute % 7 * 1e-5 + 180) % 360 - 180
            if kind != "off":
                rows.append((subject, start + timedelta(minutes=minute), east, 46.0))
    return pl.DataFrame(rows, REQUIRED, orient="row")


@cache
def fleet_and_model():
    """Three weeks to learn from, and six with 150 diversions. The model is the quick baseline."""
    fleet = delivery_fleet(vans=12, days=63, diversions=150, diverted_days=42, seed=1)
    history = fleet.fixes.filter(pl.col("time") < TEST_FROM)
    fitted = fit(history, learn=False)
    arrays = calibrate(fitted.model, history, fitted.held_out_from)
    return fleet, replace(fitted.model, alerts=arrays)
