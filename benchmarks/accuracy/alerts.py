"""Diversions caught on a simulated fleet, from easy to hard, and false alerts on real taxis."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import lachesis
from benchmarks.harness import show
from lachesis.alerts.finding import find_alerts
from lachesis.alerts.fitting import calibrate
from lachesis.alerts.tables import WEEK_S, AlertParams, Cause
from lachesis.forecast.fitting import HELD_OUT_SHARE, fit
from lachesis.forecast.model import Forecaster
from lachesis.learning.files import read
from lachesis.simulate.fleet import DIFFICULTIES, MONDAY, delivery_fleet

TAXIS = "fleet/shanghai_taxi_2007_dev.parquet"
VANS, LEARNING_DAYS, TEST_DAYS, DIVERSIONS = 12, 21, 42, 150
IN_TIME = timedelta(minutes=10)
LEVELS = {**DIFFICULTIES, "no routine": None}


class Score(NamedTuple):
    in_time: float  # the share of diversions with an alert within ten minutes
    ever: float
    median_minutes: float
    alerts_each: float  # for a diversion that had any
    false_per_week: float


def score(alerts: pl.DataFrame, diversions: pl.DataFrame, weeks: float) -> Score:
    """`weeks` are all the vans' in the test. False alerts are counted on days with no diversion."""
    true = diversions.join(alerts.select("subject", "time"), "subject").filter(
        pl.col("time").is_between("start", "end")
    )
    delays = true.group_by("subject", "start").agg(delay=pl.min("time") - pl.first("start"))[
        "delay"
    ]
    day = pl.col("start").dt.date()
    false = alerts.join(
        diversions,
        left_on=["subject", pl.col("time").dt.date()],
        right_on=["subject", day],
        how="anti",
    )
    return Score(
        (delays <= IN_TIME).sum() / diversions.height,
        len(delays) / diversions.height,
        float(np.median(delays.dt.total_seconds())) / 60,
        true.height / len(delays),
        false.height / (weeks - diversions.height / 7),
    )


def subject_weeks(fixes: pl.DataFrame) -> float:
    spans = fixes.group_by("subject").agg(span=pl.max("time") - pl.min("time"))
    return spans["span"].dt.total_seconds().sum() / WEEK_S


def on_fleet(level: str, seed: int, learn: bool) -> Score:
    fixes, diversions = delivery_fleet(
        vans=VANS,
        days=LEARNING_DAYS + TEST_DAYS,
        diversions=DIVERSIONS,
        diverted_days=TEST_DAYS,
        habits=LEVELS[level],
        seed=seed,
    )
    test_from = MONDAY + timedelta(days=LEARNING_DAYS)
    past = fixes.filter(pl.col("time") < test_from)
    fitted = fit(past, learn=learn)
    model = replace(fitted.model, alerts=calibrate(fitted.model, past, fitted.held_out_from))
    return score(find_alerts(model, fixes, since=test_from), diversions, VANS * TEST_DAYS / 7)


def on_taxis(data: Path, model_file: Path | None, learn: bool) -> Iterator[tuple[object, ...]]:
    """Every alert is counted as false. The model is the one that `look-ahead` makes by default."""
    fixes = lachesis.read(data / TAXIS, extras=False)
    test_from = _quantile(fixes, 0.8)
    past = fixes.filter(pl.col("time") < test_from)
    model = (
        Forecaster.from_table(read(model_file, {})) if model_file else fit(past, learn=learn).model
    )
    model = replace(model, alerts=calibrate(model, past, _quantile(past, 1 - HELD_OUT_SHARE)))
    weeks = subject_weeks(fixes.filter(pl.col("time") >= test_from))
    for budget in (1, 4):
        causes = find_alerts(model, fixes, AlertParams(false_alerts_per_week=budget), test_from)[
            "cause"
        ]
        counts = [(causes == each).sum() for each in Cause]
        yield budget, weeks, *counts, len(causes) / weeks / budget


def _quantile(fixes: pl.DataFrame, share: float) -> datetime:
    return fixes["time"].sort()[int(share * fixes.height)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder that holds {TAXIS}")
    parser.add_argument("part", choices=["fleet", "taxis"])
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=list(LEVELS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[11])
    parser.add_argument("--baseline", action="store_true", help="train no LSTM")
    parser.add_argument("--model", type=Path, help="from `benchmarks.accuracy.look_ahead --out`")
    options = parser.parse_args()
    if options.part == "taxis":
        header = ["Budget", "Taxi-weeks", *Cause, "÷ budget"]
        show(
            "Alerts on the Shanghai taxis",
            header,
            on_taxis(options.data, options.model, not options.baseline),
        )
        return
    header = ["Fleet", "Seed", "In 10 min", "Ever", "Median min", "Alerts each", "False a week"]
    rows = (
        (level, seed, *on_fleet(level, seed, not options.baseline))
        for level in options.levels
        for seed in options.seeds
    )
    show(f"{DIVERSIONS} simulated diversions", header, rows)


if __name__ == "__main__":
    main()
