"""Predictions that need no training."""

from dataclasses import dataclass

import numpy as np

from lachesis.forecast.regions import Regions
from lachesis.forecast.scales import Scales
from lachesis.forecast.tables import MethodName
from lachesis.forecast.timeline import Floats, Rows, Timeline

BASELINES = (MethodName.STAYING_PUT, MethodName.ROLLING_AVERAGE, MethodName.CONSTANT_VELOCITY)


@dataclass(frozen=True)
class Baseline:
    name: MethodName
    scales: Scales

    def predict(self, timeline: Timeline, rows: Rows, leads_s: Floats) -> Regions:
        """Circles, which are wider for a subject on the move."""
        horizon_s, within_s = self.scales.horizon_s, self.scales.memory_s / 2
        previous = timeline.earlier(rows, 0, within_s)
        back = timeline.offsets(rows, previous)[:, None]
        velocity = -back / np.maximum(timeline.seconds(previous, rows), 1e-3)[:, None]
        velocity[np.abs(velocity) > self.scales.top_speed_mps] = 0
        centre = np.zeros(leads_s.shape, np.complex128)
        if self.name == MethodName.CONSTANT_VELOCITY:
            centre += velocity * leads_s
        elif self.name == MethodName.ROLLING_AVERAGE:
            third = timeline.earlier(previous, 0, within_s)
            centre += (back + timeline.offsets(rows, third)[:, None]) / 3
        pace_m = self.scales.unit_m / 2 + np.abs(velocity) * horizon_s
        radius = (pace_m * np.sqrt(leads_s / horizon_s)).astype(np.complex128)
        return Regions(centre, radius, 1j * radius)
