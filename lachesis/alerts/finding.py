"""The alerts that whole tracks would have raised, had their fixes come in live."""

from datetime import datetime

import polars as pl

from lachesis.alerts.episodes import episodes
from lachesis.alerts.judging import Judge
from lachesis.alerts.normal import Normal
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.scans import Stream, halts_of
from lachesis.alerts.tables import ALERTS, HALTS, AlertParams
from lachesis.forecast.model import Forecaster
from lachesis.forecast.timeline import usable


def find_alerts(
    model: Forecaster | None,
    tracks: pl.DataFrame,
    params: AlertParams | None = None,
    since: datetime | None = None,
) -> pl.DataFrame:
    """`ALERTS` raised from `since` on, in arranged tracks. Off-route ones need a model."""
    if (tracks := usable(tracks)).is_empty():
        return ALERTS.to_frame()
    normal = Normal.from_arrays(model.alerts) if model and model.alerts else None
    stream = Stream.of(tracks)
    steps = stream.walk()
    halts = halts_of(steps).select(*HALTS)
    if normal:
        halts = pl.concat([normal.halts.filter(pl.col("end") < steps["time"].min()), halts])
    judge = Judge(params or AlertParams(), KnownPlaces(halts), model, normal)

    is_judged = pl.col("time") >= since if since else pl.lit(True)
    quiet_s = stream.states["time"].max() - stream.states["time"]
    signs = [
        judge.signs(stream, steps.filter(is_judged), tracks),
        judge.silent(stream.packed(), dict(zip(stream.subjects, quiet_s, strict=True))),
    ]
    return episodes(pl.concat(signs).filter(is_judged))
