"""Train a look-ahead model, choose between it and the baselines, and calibrate the winner."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from lachesis.forecast.baselines import BASELINES, Baseline
from lachesis.forecast.model import Forecaster
from lachesis.forecast.regions import Calibration
from lachesis.forecast.scales import Scales
from lachesis.forecast.timeline import Timeline, usable


@dataclass(frozen=True)
class Fitted:
    model: Forecaster
    # Fixes from this time on were not trained on. None if there were no fixes.
    held_out_from: datetime | None


def fit(tracks: pl.DataFrame, horizon_s: float | None = None) -> Fitted:
    tracks = usable(tracks)
    timeline = Timeline.of(tracks)
    scales = Scales.of(timeline, horizon_s)
    rows = np.arange(len(timeline))
    later, known = scales.outcomes(timeline, rows)
    real, leads_s = timeline.offsets(rows[:, None], later), timeline.seconds(rows[:, None], later)
    leads_s = np.where(known, leads_s, 1)
    tried = {name: Baseline(name, scales).predict(timeline, rows, leads_s) for name in BASELINES}
    main = scales.main_lead
    best = min(
        tried, key=lambda name: np.abs(tried[name].centre - real)[known[:, main], main].sum()
    )
    calibration = Calibration.of(tried[best].misses(real), known, main)
    return Fitted(Forecaster(Baseline(best, scales), calibration), tracks["time"].min())
