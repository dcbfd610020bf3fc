"""Finds the signs that an asset is at risk. Batches and live fixes are both judged here.

A sign has the columns of `ALERTS`. `lachesis.alerts.episodes` gathers signs into alerts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lachesis.alerts.normal import Normal
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.scans import STATE, Stream
from lachesis.alerts.tables import ALERTS, AlertParams, Cause
from lachesis.forecast.model import Forecaster
from lachesis.forecast.predicting import surprises
from lachesis.geodesy import METRES_PER_DEGREE
from lachesis.tables.fixes import TIME
from lachesis.units import spell

LEAST_WAIT_S = 1_800
LEAST_WAIT_FIXES = 6
# Trackers are switched off at depots and homes, and a weekend must pass in peace.
REST_S = 3 * 86_400

_NOW = pl.col("unix_s")


def least_wait_s() -> pl.Expr:
    return (LEAST_WAIT_FIXES * pl.col("interval_s")).clip(lower_bound=LEAST_WAIT_S)


def with_surprise(paces: pl.DataFrame, model: Forecaster, tracks: pl.DataFrame) -> pl.DataFrame:
    """Add the model's `surprise` at each of the paces, which are among the tracks' fixes.

    Those that the subject could not have made in the time are bad fixes, and are left out.
    """
    east = ((pl.col("lon") - pl.col("from_lon") + 180) % 360 - 180) * pl.col("lat").radians().cos()
    metres = (east**2 + (pl.col("lat") - pl.col("from_lat")) ** 2).sqrt() * METRES_PER_DEGREE
    paces = paces.filter(metres <= model.scales.top_speed_mps * (_NOW - pl.col("from_time")))
    keys = ["subject", "time"]
    marks = paces.select(*keys, is_wanted=pl.lit(True))
    marked = tracks.join(marks, keys, "left", maintain_order="left")
    found = surprises(model, marked, pl.col("is_wanted")).select(*keys, "surprise")
    found = found.cast({"subject": paces.schema["subject"]}).unique(keys, keep="first")
    return paces.join(found, keys, "left", maintain_order="left")


@dataclass(frozen=True)
class Judge:
    params: AlertParams
    places: KnownPlaces
    # Without these two, it finds only long stops and silences.
    model: Forecaster | None = None
    normal: Normal | None = None

    def automatic_wait_s(self, cause: Cause) -> float:
        """For a long stop or a silence whose time is left open. A slow tracker gets longer."""
        return max(self.limits[cause] + 1e-3, LEAST_WAIT_S)

    @cached_property
    def limits(self) -> dict[Cause, float]:
        """What the budget demands: a sum of surprise, and seconds for the other two."""
        if self.normal is None:
            return {Cause.OFF_ROUTE: np.inf, Cause.LONG_STOP: 0, Cause.SILENCE: 0}
        return self.normal.limits(self.params.false_alerts_per_week)

    def signs(self, stream: Stream, steps: pl.DataFrame, tracks: pl.DataFrame) -> pl.DataFrame:
        """The signs among a stream's steps. `tracks` may add earlier fixes, for the model."""
        gaps = steps.select(
            "subject", "interval_s", start="from_time", end=_NOW, lon="from_lon", lat="from_lat"
        )
        off_route = self._off_route(stream, steps.filter("is_pace"), tracks)
        return pl.concat([off_route, self._long_stops(steps), self._silences(gaps)])

    def silent(self, states: Mapping[str, bytes], quiet_s: Mapping[str, float]) -> pl.DataFrame:
        """The signs of subjects that have said nothing for so long since their states."""
        last = np.frombuffer(b"".join(states[each] for each in quiet_s), STATE)
        gaps = pl.DataFrame({name: last[name] for name in ("interval_s", "lon", "lat")})
        gaps = gaps.with_columns(
            subject=pl.Series(list(quiet_s), dtype=pl.String),
            start=last["time"],
            end=last["time"] + np.fromiter(quiet_s.values(), float),
        )
        # It has no end yet, and so stays the same sign until it has.
        return self._silences(gaps).with_columns(end="time")

    def _off_route(self, stream: Stream, paces: pl.DataFrame, tracks: pl.DataFrame) -> pl.DataFrame:
        if self.model is None or self.normal is None or paces.is_empty():
            return ALERTS.to_frame()
        paces, threshold = with_surprise(paces, self.model, tracks), self.limits[Cause.OFF_ROUTE]
        sums = stream.add_up(paces.with_columns(evidence=self.normal.evidence(paces)), threshold)
        over = sums.filter(pl.col("sum") > threshold, pl.col("evidence") > 0)
        over = over.with_columns(start="sum_start", raised=_NOW, end=_NOW)
        return _signs(over, Cause.OFF_ROUTE, "Strayed from its expected movement.")

    def _long_stops(self, steps: pl.DataFrame) -> pl.DataFrame:
        wait_s = self._wait_s(Cause.LONG_STOP, self.params.long_stop_s)
        halts = (
            steps.filter(_NOW - pl.col("halt_start") >= wait_s)
            .group_by("subject", start="halt_start", maintain_order=True)
            .agg(
                raised=_NOW.first(),
                end=_NOW.last(),
                lon=(pl.first("halt_lon") + 180) % 360 - 180,
                lat=pl.first("halt_lat"),
            )
        )
        unknown = halts.filter(~self._at_known_place(halts))
        return _signs(unknown, Cause.LONG_STOP, "Stood for {} at a place that is not known.")

    def _silences(self, gaps: pl.DataFrame) -> pl.DataFrame:
        raised, is_late = pl.col("raised"), pl.col("raised") < pl.col("end")
        wait_s = self._wait_s(Cause.SILENCE, self.params.silence_s)
        gaps = gaps.with_columns(raised=pl.col("start") + wait_s).filter(is_late)
        rested = pl.max_horizontal(raised, pl.col("start") + REST_S)
        gaps = gaps.with_columns(
            raised=pl.when(self._at_known_place(gaps)).then(rested).otherwise(raised)
        )
        return _signs(gaps.filter(is_late), Cause.SILENCE, "Sent no fix for {}.")

    def _wait_s(self, cause: Cause, chosen_s: float | None) -> pl.Expr:
        if chosen_s:
            return pl.lit(chosen_s)
        return least_wait_s().clip(lower_bound=self.automatic_wait_s(cause))

    def _at_known_place(self, spells: pl.DataFrame) -> pl.Series:
        columns = (spells[name].to_numpy() for name in ("lon", "lat", "start"))
        return pl.Series(self.places.known_by(*columns))


def _signs(found: pl.DataFrame, cause: Cause, sentence: str) -> pl.DataFrame:
    def when(name: str) -> pl.Expr:
        return (pl.col(name) * 1e6).round().cast(pl.Int64).cast(TIME)

    waits = [spell("wait_s", each, digits=2) for each in found["raised"] - found["start"]]
    found = found.with_columns(
        time=when("raised"),
        start=when("start"),
        end=when("end"),
        cause=pl.lit(cause.value),
        causes=pl.lit(cause.value),
        reason=pl.Series(map(sentence.format, waits), dtype=pl.String),
    )
    return found.select(*ALERTS).cast(ALERTS)
