"""What is ordinary in a project. It is kept in the look-ahead model's file, for any budget."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lachesis.alerts.roads import EVERYONE, Floats, Integers, Roads
from lachesis.alerts.tables import HALTS, Cause
from lachesis.errors import InputError

# Of the budget, the share that is planned for: the rest is a margin for days unlike the past.
PLANNED_SHARE = 0.8
# The most that long stops may take of it, and silences. Off-route alerts get what they leave.
WAITING_SHARE = 0.2
LEAST_THRESHOLD = 4.0
# On a diversion, the model's surprise is taken to average this, where it is ordinarily 1.
DIVERTED_SURPRISE = 1.5
MOST_SURPRISE = 6.0


@dataclass(frozen=True)
class Normal:
    subjects: list[str]  # those with roads of their own, numbered as in `roads`
    roads: Roads
    # The log odds of a diversion at each remoteness: from everyone's roads, and from one's own.
    road_evidence: Floats
    surprises: Floats  # the model's at ordinary paces, in order
    halts: pl.DataFrame
    # By cause: how far ordinary episodes went, highest first, and the subject-weeks that they took.
    peaks: Mapping[Cause, Floats]
    weeks: Mapping[Cause, float]

    def owners(self, subjects: pl.Series) -> Integers:
        numbers = {name: number for number, name in enumerate(self.subjects)}
        named = subjects.cast(pl.String)
        return named.replace_strict(numbers, default=EVERYONE, return_dtype=pl.Int64).to_numpy()

    def evidence(self, paces: pl.DataFrame) -> Floats:
        owners = self.owners(paces["subject"])
        remoteness = self.roads.remoteness(paces, owners)
        surprise = beside(self.surprises, paces["surprise"].to_numpy())
        return evidence(self.road_evidence, owners != EVERYONE, remoteness, surprise)

    def limits(self, false_alerts_per_week: float) -> dict[Cause, float]:
        """By cause, the level above which ordinary episodes are rare enough for the budget."""
        limits, left = {}, PLANNED_SHARE * false_alerts_per_week
        for cause in (Cause.LONG_STOP, Cause.SILENCE):
            allowed = WAITING_SHARE * false_alerts_per_week * self.weeks[cause]
            limits[cause] = _passed(self.peaks[cause], allowed)
            if allowed:
                left -= min(allowed, len(self.peaks[cause])) / self.weeks[cause]
        if not (allowed := left * self.weeks[Cause.OFF_ROUTE]):
            return limits | {Cause.OFF_ROUTE: math.inf}
        threshold = max(_passed(self.peaks[Cause.OFF_ROUTE], allowed), LEAST_THRESHOLD)
        # Beyond the highest that was seen, peaks are taken to thin out exponentially.
        return limits | {Cause.OFF_ROUTE: threshold * (1 + max(-math.log(allowed), 0) / 4)}

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "subjects": np.frombuffer(json.dumps(self.subjects).encode(), np.uint8),
            "roads": self.roads.cells,
            "road_evidence": self.road_evidence,
            "surprises": self.surprises,
            "weeks": np.array([self.weeks[cause] for cause in Cause]),
            **{f"halt_{name}": self.halts[name].to_physical().to_numpy() for name in HALTS},
            **{f"{cause}_peaks": self.peaks[cause] for cause in Cause},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        try:
            return cls(
                json.loads(arrays["subjects"].tobytes()),
                Roads(arrays["roads"]),
                arrays["road_evidence"],
                arrays["surprises"],
                pl.DataFrame({name: arrays[f"halt_{name}"] for name in HALTS}).cast(HALTS),
                {cause: arrays[f"{cause}_peaks"] for cause in Cause},
                dict(zip(Cause, arrays["weeks"].tolist(), strict=True)),
            )
        except (KeyError, ValueError):
            raise InputError("This model's file is damaged. Download it again.") from None


def beside(ordinary: Floats, surprise: Floats) -> Floats:
    """−ln of the share of the ordinary surprises that are as large. Moving is itself a surprise."""
    share = 1 - np.searchsorted(ordinary, surprise) / (len(ordinary) + 1)
    return np.where(np.isnan(surprise), np.nan, -np.log(share))


def evidence(
    of_roads: Floats, has_own: np.ndarray, remoteness: Integers, surprise: Floats
) -> Floats:
    """The log likelihood ratio of a diversion at each pace. Its surprise may be NaN."""
    of_miss = np.minimum(surprise, MOST_SURPRISE) * (1 - 1 / DIVERTED_SURPRISE)
    of_miss = np.nan_to_num(of_miss - math.log(DIVERTED_SURPRISE))
    return of_roads[has_own.astype(int), remoteness] + of_miss


def _passed(peaks: Floats, times: float) -> float:
    """As much new data passes the k-th highest peak k times, on average."""
    return float(np.interp(times, np.arange(len(peaks) + 1) + 1, np.append(peaks, 0)))
