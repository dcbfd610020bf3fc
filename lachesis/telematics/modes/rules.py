"""What is known of each way of travelling before any label is seen.

For each kind of journey, kinds.txt gives its share of all legs and, for each cue, its usual value
and the factor by which it commonly differs. They are round figures, written down and not fitted: a
town bus stops every 700 m or so and rarely passes 50 km/h, a metro holds one speed between
stations, and rails turn no corners. A car in side streets is as slow as a bus and halts nearly as
often, but corners harder than standing passengers could bear.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from lachesis.tables.labels import MODES

# How much each cue counts, since they repeat each other; and below what it says nothing more.
_CUES = {
    "top_mps": (0.7, 0.2),
    "usual_mps": (0.6, 0.2),
    "mean_mps": (0.4, 0.1),
    "distance_m": (0.5, 30),
    "halts_per_km": (0.7, 0.05),
    "surge": (0.5, 0.04),
    "unevenness": (0.4, 0.08),
    "crawling": (0.7, 0.05),
    "riding_bend_deg": (0.6, 1.5),
    "corners": (1.0, 0.02),
    "cornering": (0.7, 0.08),
    "tunnels": (0.45, 0.02),
}
# The further apart the fixes, the nearer these come to the mean speed.
_BLURRED = {"top_mps": 1, "usual_mps": 2}
_MEAN = [*_CUES].index("mean_mps")


@cache
def _kinds() -> list[dict[str, str]]:
    header, *rows = map(str.split, Path(__file__).with_name("kinds.txt").read_text().splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def odds_from_gps(features: pl.DataFrame) -> np.ndarray:
    """Spans by modes: log-odds, of which only the differences within a row matter."""
    weights, floors = np.array([*_CUES.values()]).T
    cues = np.log(np.maximum(features.select(*_CUES).to_numpy(), floors))
    sparseness = np.interp(np.nan_to_num(features["spacing_s"]), (10, 60, 300), (0, 0.3, 0.5))
    blur = np.outer(sparseness, [_BLURRED.get(cue, 0) for cue in _CUES])
    odds = np.full((features.height, len(MODES)), -np.inf)
    for kind in _kinds():
        usual, spread = np.log(np.array([kind[cue].split("/") for cue in _CUES], float)).T
        usual = usual + blur * (usual[_MEAN] - usual)
        # Student's t, since one odd cue should not rule a mode out.
        misfit = np.log(spread) + 4 * np.log1p(((cues - usual) / spread) ** 2 / 7)
        fit = np.log(float(kind["share"])) - np.nan_to_num(misfit) @ weights
        column = MODES.index(kind["mode"])
        odds[:, column] = np.logaddexp(odds[:, column], fit)
    return odds
