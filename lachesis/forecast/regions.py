"""Where a subject is expected, how sure that is, and what makes that sureness true."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lachesis.forecast.tables import COVERAGE
from lachesis.forecast.timeline import Floats, Mask, Offsets

# The surprises, in nats, at which a calibration records how far off real positions were.
LEVELS = np.concatenate([np.arange(0, 4, 0.1), np.arange(4, 30.1, 0.5)])
# Beyond what was seen, a miss that is e times as far is taken to be this many nats rarer.
TAIL_NATS = 4.0
LEAST_TO_CALIBRATE = 20
_EDGE_NATS = -math.log(1 - COVERAGE)


@dataclass(frozen=True)
class Regions:
    """Ellipses: each is `centre + first·cos θ + second·sin θ`, in metres from a fix."""

    centre: Offsets
    first: Offsets
    second: Offsets

    def scaled(self, factor: Floats) -> "Regions":
        return Regions(self.centre, self.first * factor, self.second * factor)

    def misses(self, real: Offsets) -> Floats:
        """How far off real positions are, where 1 is on the ellipse."""
        miss = (real - self.centre).conj()
        area = (self.first.conj() * self.second).imag
        return np.hypot((miss * self.first).imag, (miss * self.second).imag) / np.abs(area)

    def columns(self) -> dict[str, Floats]:
        """As `tables.REGION`. An ellipse is the sum of two circles that turn opposite ways."""
        left, right = (self.first - 1j * self.second) / 2, (self.first + 1j * self.second) / 2
        return {
            "major_m": (np.abs(left) + np.abs(right)).round(1).ravel(),
            "minor_m": np.abs(np.abs(left) - np.abs(right)).round(1).ravel(),
            "bearing_deg": (90 - np.angle(left * right, deg=True) / 2).round(1).ravel() % 180,
        }


@dataclass(frozen=True)
class Calibration:
    """Split conformal prediction: regions are sized by the misses on fixes not trained on."""

    sizes: Floats  # at each learned lead, the factor that makes regions hold `COVERAGE`
    misses: Floats  # of sized regions, at each of `LEVELS`

    @classmethod
    def of(cls, misses: Floats, known: Mask, main_lead: int) -> Self:
        """`misses` and `known` have a row for each fix and a column for each lead."""
        seen = [column[mask] for column, mask in zip(misses.T, known.T, strict=True)]
        enough = [lead for lead, each in enumerate(seen) if len(each) >= LEAST_TO_CALIBRATE]
        if not enough:
            return cls(np.ones(len(seen)), LEVELS / _EDGE_NATS)
        sizes = np.interp(range(len(seen)), enough, [_size(seen[lead]) for lead in enough])
        main_lead = min(enough, key=lambda lead: abs(lead - main_lead))
        sized = seen[main_lead] / sizes[main_lead]
        levels = np.minimum(LEVELS, max(math.log(len(sized) / 5), _EDGE_NATS))
        curve = np.quantile(sized, 1 - np.exp(-levels))
        tail = np.maximum(curve, 1) * np.exp((LEVELS - levels) / TAIL_NATS)
        return cls(sizes, np.where(levels < LEVELS, tail, curve))

    def surprises(self, misses: Floats) -> Floats:
        """−ln of the share of ordinary fixes that are at least so far off."""
        distinct, first = np.unique(self.misses, return_index=True)
        return np.interp(misses, distinct, LEVELS[first])


def _size(misses: Floats) -> float:
    share = min(COVERAGE * (1 + 1 / len(misses)), 1)
    return max(float(np.quantile(misses, share, method="higher")), 0.01)
