"""What is ordinary in a project. It is kept in the look-ahead model's file, for any budget."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from lachesis.alerts.roads import Cells, Floats, Roads
from lachesis.alerts.tables import HALTS, Cause
from lachesis.errors import InputError

BUDGET_SHARES = {Cause.OFF_ROUTE: 0.6, Cause.LONG_STOP: 0.2, Cause.SILENCE: 0.2}
# The most that one pace can add. Thresholds lie above it, so one bad fix raises nothing.
MOST_EVIDENCE = 4.0
LEAST_THRESHOLD = 6.0
# On a diversion, the model's surprise is taken to average this, where it is ordinarily 1.
DIVERTED_SURPRISE = 1.5
MOST_SURPRISE = 6.0


@dataclass(frozen=True)
class Normal:
    subjects: list[str]  # those with roads of their own, numbered as in `roads`
    roads: Roads
    ground_evidence: Floats  # for each `Ground`, the log odds of a diversion that it adds
    halts: pl.DataFrame
    # By cause: how far ordinary episodes went, highest first, and the subject-weeks that they took.
    peaks: Mapping[Cause, Floats]
    weeks: Mapping[Cause, float]

    def owners(self, subjects: pl.Series) -> Cells:
        numbers = {name: number for number, name in enumerate(self.subjects)}
        named = subjects.cast(pl.String)
        return named.replace_strict(numbers, default=-1, return_dtype=pl.Int64).to_numpy()

    def evidence(self, paces: pl.DataFrame) -> Floats:
        """The log likelihood ratio of a diversion at each pace, given its `surprise`."""
        ground = self.roads.ground(paces, self.owners(paces["subject"]))
        surprise = paces["surprise"].clip(upper_bound=MOST_SURPRISE).to_numpy()
        of_miss = surprise * (1 - 1 / DIVERTED_SURPRISE) - math.log(DIVERTED_SURPRISE)
        return np.minimum(self.ground_evidence[ground] + np.nan_to_num(of_miss), MOST_EVIDENCE)

    def limit(self, cause: Cause, false_alerts_per_week: float) -> float:
        """The level that ordinary episodes pass no more often than the cause's share allows."""
        allowed = BUDGET_SHARES[cause] * false_alerts_per_week * self.weeks[cause]
        peaks = np.append(self.peaks[cause], 0)
        # As much new data passes the k-th highest peak k times, on average.
        level = float(np.interp(allowed, np.arange(len(peaks)) + 1, peaks))
        if cause is not Cause.OFF_ROUTE:
            return level
        if not allowed:
            return math.inf
        level = max(level, LEAST_THRESHOLD)
        # Beyond what was seen, peaks are taken to thin out exponentially.
        return level * (1 + max(-math.log(allowed), 0) / 4)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            "subjects": np.frombuffer(json.dumps(self.subjects).encode(), np.uint8),
            "shared_roads": self.roads.shared,
            "own_roads": self.roads.own,
            "ground_evidence": self.ground_evidence,
            "weeks": np.array([self.weeks[cause] for cause in Cause]),
            **{f"halt_{name}": self.halts[name].to_physical().to_numpy() for name in HALTS},
            **{f"{cause}_peaks": self.peaks[cause] for cause in Cause},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        try:
            return cls(
                json.loads(arrays["subjects"].tobytes()),
                Roads(arrays["shared_roads"], arrays["own_roads"]),
                arrays["ground_evidence"],
                pl.DataFrame({name: arrays[f"halt_{name}"] for name in HALTS}).cast(HALTS),
                {cause: arrays[f"{cause}_peaks"] for cause in Cause},
                dict(zip(Cause, arrays["weeks"].tolist(), strict=True)),
            )
        except (KeyError, ValueError):
            raise InputError("This model's file is damaged. Download it again.") from None
