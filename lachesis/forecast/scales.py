"""The times and distances that suit some tracks, so that one design serves taxis and deer."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from lachesis.forecast.tables import MAX_HORIZON_S
from lachesis.forecast.timeline import BREAK_MS, Floats, Mask, Offsets, Rows, Timeline

DEFAULT_HORIZON_S = 60.0
# Nothing on a road is faster. The limit rises for subjects that often are.
TOP_SPEED_MPS = 55.0
# In horizons: the leads that a model would like to learn, and the longest that it may.
WANTED_LEADS = (0.25, 0.5, 1, 2, 3, 5)
LONGEST_LEAD = 8
# A fix stands for a lead if it came within this factor of it.
LEAD_SLACK = 1.35
SAMPLE_FIXES = 100_000


class Outcomes(NamedTuple):
    """Real later fixes: a row for each earlier one, and a column for each lead."""

    leads_s: Floats
    real: Offsets
    known: Mask


@dataclass(frozen=True)
class Scales:
    horizon_s: float
    # Leads at which later fixes are common. A model learns these, and interpolates between them.
    leads_s: list[float]
    unit_m: float  # how far subjects go in one horizon, on average
    top_speed_mps: float  # a faster step is taken for a fault of the device
    # A place among the tracks.
    lon: float
    lat: float

    @classmethod
    def of(cls, timeline: Timeline, horizon_s: float | None) -> Self:
        rows = evenly(np.arange(len(timeline)), SAMPLE_FIXES)
        horizon_s = horizon_s or _suited_horizon_s(timeline, rows)
        leads_s = _common_leads_s(timeline, rows, horizon_s)
        later = timeline.nearest(rows, horizon_s)
        seconds = timeline.seconds(rows, later)
        speeds = timeline.speeds_mps(rows, later)[(seconds > 0) & (seconds <= 2 * leads_s[-1])]
        if not len(speeds):
            return cls(horizon_s, leads_s, horizon_s, TOP_SPEED_MPS, 0.0, 0.0)
        top_speed_mps = max(TOP_SPEED_MPS, 1.5 * float(np.quantile(speeds, 0.98)))
        unit_m = max(float(speeds[speeds <= top_speed_mps].mean()) * horizon_s, 10.0)
        lon, lat = (
            float(np.quantile(each[rows], 0.5, method="lower"))
            for each in (timeline.lon, timeline.lat)
        )
        return cls(horizon_s, leads_s, unit_m, top_speed_mps, lon, lat)

    @property
    def is_sound(self) -> bool:
        """Whether they could have come from tracks. A model's file may hold anything."""
        leads_s, most_s = self.leads_s, LONGEST_LEAD * self.horizon_s
        return (
            1 <= self.horizon_s <= MAX_HORIZON_S
            and len(leads_s) <= len(WANTED_LEADS)
            and all(0 < each <= most_s for each in leads_s)
        )

    @property
    def reach_s(self) -> float:
        """How far ahead a model can see."""
        return max(self.leads_s[-1], self.horizon_s)

    @property
    def memory_s(self) -> float:
        """No fix that is older than this changes a prediction."""
        return 4 * max(self.reach_s, WANTED_LEADS[-1] * self.horizon_s)

    @property
    def main_lead(self) -> int:
        """Which of `leads_s` is nearest to the horizon."""
        return int(np.abs(np.log(np.divide(self.leads_s, self.horizon_s))).argmin())

    def blend(self, leads_s: Floats) -> Floats:
        """Weights, along a new last axis, that interpolate any lead from those learned."""
        shares = [np.interp(leads_s, self.leads_s, each) for each in np.eye(len(self.leads_s))]
        return np.stack(shares, axis=-1)

    def outcomes(self, timeline: Timeline, rows: Rows) -> Outcomes:
        """What happened at each of `leads_s` after each fix."""
        later = np.stack([timeline.nearest(rows, lead_s) for lead_s in self.leads_s], axis=1)
        real, leads_s = (
            timeline.offsets(rows[:, None], later),
            timeline.seconds(rows[:, None], later),
        )
        lateness = leads_s / self.leads_s
        known = (lateness >= 1 / LEAD_SLACK) & (lateness <= LEAD_SLACK)
        known &= np.abs(real) <= self.top_speed_mps * leads_s
        return Outcomes(np.where(known, leads_s, self.leads_s), np.where(known, real, 0), known)


def evenly(rows: Rows, most: int) -> Rows:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def _suited_horizon_s(timeline: Timeline, rows: Rows) -> float:
    """A minute, unless fixes are too far apart to say anything about one."""
    gaps_s = timeline.seconds(timeline.earlier(rows, 0, BREAK_MS / 2000), rows)
    usual_s = float(np.median(gaps_s[gaps_s > 0])) if gaps_s.any() else 0
    if usual_s <= WANTED_LEADS[-1] * DEFAULT_HORIZON_S * 1.1:
        return DEFAULT_HORIZON_S
    step_s = 60 if usual_s < 3_300 else 1_800
    return min(round(usual_s / step_s) * float(step_s), MAX_HORIZON_S)


def _common_leads_s(timeline: Timeline, rows: Rows, horizon_s: float) -> list[float]:
    leads_s: list[float] = []
    for wanted_s in np.multiply(WANTED_LEADS, horizon_s):
        found_s = timeline.seconds(rows, timeline.nearest(rows, wanted_s))
        found_s = found_s[(found_s > 0) & (found_s <= LONGEST_LEAD * horizon_s)]
        near_s = found_s[(found_s >= wanted_s / LEAD_SLACK) & (found_s <= wanted_s * LEAD_SLACK)]
        if len(found_s):
            common_s = near_s if len(near_s) >= 0.05 * len(found_s) else found_s
            leads_s.append(float(np.quantile(common_s, 0.5, method="lower")))
    distinct: list[float] = []
    for lead_s in sorted(leads_s):
        if not distinct or lead_s > 1.2 * distinct[-1]:
            distinct.append(lead_s)
    return distinct or [horizon_s]
