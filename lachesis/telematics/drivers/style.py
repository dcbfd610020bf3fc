"""One subject's model of style, which scores each drive and then grows by it."""

import math
from typing import Literal, NamedTuple

import numpy as np

from lachesis.telematics.drivers.forest import isolation
from lachesis.telematics.drivers.mixture import Adaptation, Background

# What the subject's adapted mixture is compared with.
Rival = Literal["lifts", "background"]

MIN_HISTORY = 8
# With nobody else in the background, the mixture knows of other styles only from likely lifts.
MIN_LONE_HISTORY = 30
MAX_HISTORY = 500
# The share of drives taken to be lifts, before any evidence.
PRIOR = 0.15
FOREST_SHARE = 0.4
CORRECTION_WEIGHT = 3
# A vote is a logistic function of how many of the subject's own standard deviations a drive lies
# towards passenger: its slope, and the point at which it is even.
SUSPICION = (2.0, 1.0)
FOREST_VOTE = (1.0, 2.0)
MIXTURE_VOTE = (1.2, 1.7)
STYLE_VOTE = (1.4, 1.5)
_FIRST_ISOLATED = 3
_LEAST_ISOLATION_SPREAD = 0.02
_LEAST_RATIO_SPREAD = 0.01


class Votes(NamedTuple):
    style: float
    forest: float
    mixture: float  # NaN while it has too little to go by


class Style:
    """Takes a subject's drives in time order. `score` sees only those added, and corrections.

    `corrections` are 1 for passenger, 0 for driver and otherwise NaN. They inform every score but
    their own drive's. `hints` are the context's scores, or NaN.
    """

    def __init__(
        self,
        fingerprints: np.ndarray,
        background: Background,
        rival: Rival = "lifts",
        corrections: np.ndarray | None = None,
        hints: np.ndarray | None = None,
    ) -> None:
        nothing = np.full(len(fingerprints), np.nan)
        self.corrections = nothing if corrections is None else corrections
        self.hints = nothing if hints is None else hints
        self.points = background.points(fingerprints)
        self.shares, self.offsets = background.evidence(self.points)
        self.leverage = (self.offsets**2).sum(axis=2)
        self.added, self.lone = 0, bool(background.lone)
        self.isolations = nothing.copy()
        self.known_lift = np.where(np.isnan(self.corrections), self.hints, self.corrections) > 0.5
        # How far each drive counts as the subject's driving, and as a lift.
        self.own_weights, self.lift_weights = np.zeros((2, len(fingerprints)))
        self.own, self.lifts = Adaptation(background), Adaptation(background)
        self.learns_lifts = rival == "lifts"
        for drive in np.flatnonzero(~np.isnan(self.corrections)).tolist():
            self._weigh(drive, self.corrections[drive], CORRECTION_WEIGHT)

    def score(self, drive: int) -> Votes | None:
        """The votes on a drive that has not been added, or None while the history is too short."""
        usual = self.points[self._past][~self.known_lift[self._past]]
        if len(usual) >= _FIRST_ISOLATED:
            self.isolations[drive] = isolation(usual, self.points[drive])
        if len(usual) < MIN_HISTORY:
            return None
        forest = self._forest_deviation(drive)
        if self.lone and len(usual) < MIN_LONE_HISTORY:
            return Votes(_vote(forest, *FOREST_VOTE), _vote(forest, *FOREST_VOTE), math.nan)
        if corrected := not math.isnan(self.corrections[drive]):
            self._weigh(drive, 0, 0)
        mixture = self._mixture_deviation(drive)
        if corrected:
            self._weigh(drive, self.corrections[drive], CORRECTION_WEIGHT)
        both = FOREST_SHARE * forest + (1 - FOREST_SHARE) * mixture
        return Votes(
            _vote(both, *STYLE_VOTE), _vote(forest, *FOREST_VOTE), _vote(mixture, *MIXTURE_VOTE)
        )

    def take_next(self) -> Votes | None:
        """Score the next drive, then add it: as a lift, so far as the forest suspects one."""
        drive = self.added
        votes = self.score(drive)
        if math.isnan(self.corrections[drive]):
            suspicion = _vote(self._forest_deviation(drive), *SUSPICION) if votes else PRIOR
            self._weigh(drive, self.hints[drive] if self.known_lift[drive] else suspicion, 1)
        self.added += 1
        return votes

    @property
    def _past(self) -> slice:
        return slice(max(self.added - MAX_HISTORY, 0), self.added)

    def _weigh(self, drive: int, passenger: float, weight: float) -> None:
        row = slice(drive, drive + 1)
        for adaptation, weights, wanted in (
            (self.own, self.own_weights, weight * (1 - passenger)),
            (self.lifts, self.lift_weights, weight * passenger * self.learns_lifts),
        ):
            adaptation.add(self.shares[row], self.offsets[row], wanted - weights[row])
            weights[row] = wanted

    def _forest_deviation(self, drive: int) -> float:
        past = self.isolations[self._past]
        weights = self.own_weights[self._past] * ~np.isnan(past)
        return _deviation(
            self.isolations[drive], np.nan_to_num(past), weights, _LEAST_ISOLATION_SPREAD
        )

    def _mixture_deviation(self, drive: int) -> float:
        past = self._past
        # Each past drive drew the means towards itself, which a new one has not.
        drawn = self.lift_weights[past] * (self.leverage[past] @ self.lifts.pull)
        drawn -= self.own_weights[past] * (self.leverage[past] @ self.own.pull)
        ratio = self._log_ratios(slice(drive, drive + 1)).item()
        usual = self._log_ratios(past) - drawn
        return _deviation(ratio, usual, self.own_weights[past], _LEAST_RATIO_SPREAD)

    def _log_ratios(self, drives: slice) -> np.ndarray:
        evidence = self.shares[drives], self.offsets[drives]
        return self.lifts.log_ratios(*evidence) - self.own.log_ratios(*evidence)


def _deviation(value: float, usual: np.ndarray, weights: np.ndarray, least_spread: float) -> float:
    """Standard deviations above the usual, taken as fewer where there is little to go by."""
    weights = np.minimum(weights, 1)
    if not (total := weights.sum()):
        return 0.0
    mean = weights @ usual / total
    spread = max(math.sqrt(weights @ (usual - mean) ** 2 / total), least_spread)
    return (value - mean) / spread * total / (total + 4)


def _vote(deviation: float, slope: float, even_at: float) -> float:
    return (1 + math.tanh(slope * (deviation - even_at) / 2)) / 2
