"""How far off each method is, on the same real fixes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lachesis.forecast.model import Forecaster, Method
from lachesis.forecast.predicting import batches, due
from lachesis.forecast.scales import Scales, evenly
from lachesis.forecast.timeline import Floats, Offsets, Rows, Timeline

MOST_TRIALS = 100_000
# In horizons: a fix is scored if the one before it was at most this long ago.
LONGEST_PAUSE = 1.5
# If a smaller share of fixes is followed one horizon later, scores use the nearest lead instead.
LEAST_DUE_SHARE = 0.02


@dataclass(frozen=True)
class Trials:
    """Fixes to predict from, the leads that methods are told, and where subjects really went."""

    timeline: Timeline
    rows: Rows
    leads_s: Floats
    real: Offsets

    @classmethod
    def among(cls, timeline: Timeline, rows: Rows, scales: Scales) -> Self:
        later, is_due = due(timeline, rows, scales.horizon_s)
        previous = timeline.earlier(rows, 0, LONGEST_PAUSE * scales.horizon_s)
        fastest = np.maximum(timeline.speeds_mps(previous, rows), timeline.speeds_mps(rows, later))
        fair = is_due & (previous != rows) & (fastest <= scales.top_speed_mps)
        if fair.sum() >= LEAST_DUE_SHARE * len(rows):
            kept = evenly(np.flatnonzero(fair), MOST_TRIALS)
            leads_s = np.full(len(kept), scales.horizon_s)
            return cls(timeline, rows[kept], leads_s, timeline.offsets(rows[kept], later[kept]))
        rows = evenly(rows, MOST_TRIALS)
        leads_s, real, known = scales.outcomes(timeline, rows)
        kept, lead = np.flatnonzero(known[:, scales.main_lead]), scales.main_lead
        return cls(timeline, rows[kept], leads_s[kept, lead], real[kept, lead])

    def __len__(self) -> int:
        return len(self.rows)

    def scores(self, method: Method | Forecaster) -> dict[str, Any]:
        """Columns of `tables.SCORECARD`. There must be trials."""
        predict = method.regions if isinstance(method, Forecaster) else method.predict
        errors_m, misses = np.empty((2, len(self), 1))
        for batch in batches(np.arange(len(self))):
            regions = predict(self.timeline, self.rows[batch], self.leads_s[batch, None])
            real = self.real[batch, None]
            errors_m[batch], misses[batch] = np.abs(real - regions.centre), regions.misses(real)
        moved_m = np.abs(self.real).mean()
        return {
            "predictions": len(self),
            "mean_error_m": float(errors_m.mean()),
            "median_error_m": float(np.median(errors_m)),
            "relative_error": float(errors_m.mean() / moved_m) if moved_m else None,
            "coverage": float((misses <= 1).mean()) if isinstance(method, Forecaster) else None,
        }
