"""What stop detectors share: tracks as arrays going in, and runs of fixes described coming out."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numba import njit

from lachesis.stops import defaults
from lachesis.stops.medoid import medoid
from lachesis.stops.selection import scatter, select
from lachesis.stops.sphere import Floats, Integers, to_points
from lachesis.tables.fixes import TIME
from lachesis.tables.tracks import bounds

US_PER_S = 1e6
# A track's fix interval is the median of at most this many of its steps.
SAMPLED_STEPS = 501


class Stops(NamedTuple):
    stays: pl.DataFrame  # with the columns of `lachesis.stops.table.STAYS`
    chosen: pl.DataFrame  # `subject`, and each threshold that was chosen from the data


@dataclass(frozen=True)
class Batch:
    """The arranged tracks of many subjects."""

    subjects: pl.Series
    bounds: Integers  # the row at which each track starts, then the number of rows
    time_us: Integers
    lon: Floats
    lat: Floats
    interval_s: Floats  # each track's usual time between fixes

    @classmethod
    def of(cls, tracks: pl.DataFrame) -> Self:
        starts = bounds(tracks)
        time_us = _array(tracks["time"].to_physical())
        return cls(
            tracks["subject"].gather(starts[:-1]).cast(pl.String),
            starts,
            time_us,
            _array(tracks["lon"]),
            _array(tracks["lat"]),
            defaults.usual_interval_s(_median_steps_s(starts, time_us), np.diff(starts) - 1),
        )

    def settle(
        self, fallbacks: dict[str, Floats], **given: float | None
    ) -> tuple[dict[str, Floats], pl.DataFrame]:
        """Give each track its thresholds, and list those that fell back to their defaults."""
        chosen = {name: fallbacks[name] for name, value in given.items() if value is None}
        fixed = {
            name: np.full(len(self.subjects), float(value))
            for name, value in given.items()
            if value is not None
        }
        return chosen | fixed, pl.DataFrame({"subject": self.subjects, **chosen})

    def describe(self, runs: Integers) -> pl.DataFrame:
        """Make a stay of each row of `runs`, which holds its first and its last fix."""
        first, last = runs.T
        track = np.searchsorted(self.bounds, first, side="right") - 1
        longest_observed_us = defaults.longest_observed_step_s(self.interval_s)[track] * US_PER_S
        medoids, radius_m, assumed_us = _measure(
            runs, longest_observed_us, self.time_us, self.lon, self.lat
        )
        duration_us = self.time_us[last] - self.time_us[first]
        return pl.DataFrame(
            {
                "subject": self.subjects.gather(track),
                "start": pl.Series(self.time_us[first], dtype=TIME),
                "end": pl.Series(self.time_us[last], dtype=TIME),
                "lon": self.lon[medoids],
                "lat": self.lat[medoids],
                "duration_s": duration_us / US_PER_S,
                "observed_s": (duration_us - assumed_us) / US_PER_S,
                "assumed_s": assumed_us / US_PER_S,
                "fixes": last - first + 1,
                "radius_m": radius_m,
            }
        )


def microseconds(seconds: Floats) -> Floats:
    return np.rint(seconds * US_PER_S)


def _array(column: pl.Series) -> np.ndarray:
    # Polars gives a read-only view or a writable copy, and numba would compile for each.
    values = column.to_numpy()
    values.flags.writeable = False
    return values


@njit(cache=True, nogil=True)
def _median_steps_s(starts: Integers, time_us: Integers) -> Floats:
    medians = np.zeros(len(starts) - 1)
    sample = np.empty(SAMPLED_STEPS)
    for track in range(len(medians)):
        steps, taken = starts[track + 1] - starts[track] - 1, 0
        for turn in range(min(steps, SAMPLED_STEPS)):
            fix = starts[track] + scatter(turn, steps)
            sample[taken] = (time_us[fix + 1] - time_us[fix]) / US_PER_S
            taken += sample[taken] > 0
        if taken:
            order, middle = np.arange(taken), (taken - 1) // 2
            select(order, sample, middle)
            medians[track] = sample[order[middle]]
    return medians


@njit(cache=True, nogil=True)
def _measure(
    runs: Integers, longest_observed_us: Floats, time_us: Integers, lon: Floats, lat: Floats
) -> tuple[Integers, Floats, Integers]:
    medoids = np.empty(len(runs), np.int64)
    radius_m = np.empty(len(runs))
    assumed_us = np.zeros(len(runs), np.int64)
    for run in range(len(runs)):
        first, end = runs[run, 0], runs[run, 1] + 1
        middle, radius_m[run] = medoid(to_points(lon[first:end], lat[first:end]))
        medoids[run] = first + middle
        for fix in range(first + 1, end):
            step_us = time_us[fix] - time_us[fix - 1]
            if step_us > longest_observed_us[run]:
                assumed_us[run] += step_us
    return medoids, radius_m, assumed_us
