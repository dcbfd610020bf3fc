"""What is known of each way of travelling before any label is seen."""

import numpy as np
import polars as pl

from lachesis.labels import MODES

_CUES = ("cruise_mps", "mean_mps", "distance_m", "halts_per_km", "surge", "bend_deg", "unevenness")
# Below these, a cue's value says nothing more.
_FLOORS = (0.2, 0.1, 30, 0.05, 0.04, 1.5, 0.08)
# Cues repeat each other, so none counts in full.
_WEIGHTS = np.array([1, 0.6, 0.5, 0.7, 0.6, 0.7, 0.4])

# A mode, how common this kind of it is, and for each cue its usual value and the factor by which
# it commonly differs.
# fmt: off
_KINDS = (
    ("idle", 2, (0.3, 2.2), (0.15, 2.2), (50, 4), (5, 4), (0.1, 3), (40, 4), (0.5, 2.5)),
    ("walk", 30, (1.5, 1.3), (1.1, 1.4), (600, 3), (2, 3), (0.08, 2), (25, 2.5), (0.25, 2.2)),
    ("run", 1, (3.1, 1.2), (2.8, 1.2), (4e3, 2.5), (0.3, 3), (0.06, 2), (22, 2.5), (0.09, 1.8)),
    ("bike", 12, (4.8, 1.3), (3.5, 1.4), (2.5e3, 2.5), (0.8, 2.5), (0.12, 1.7), (18, 2.2), (0.25, 2)),
    # A town bus, and a coach.
    ("bus", 14, (10, 1.3), (5, 1.4), (4.5e3, 2.4), (1.4, 1.7), (0.32, 1.4), (11, 2), (0.55, 1.5)),
    ("bus", 1, (21, 1.2), (15, 1.4), (3e4, 2.5), (0.15, 2.5), (0.2, 1.6), (6, 2), (0.22, 1.8)),
    # A car in town, on main roads, and on a motorway.
    ("car", 10, (12, 1.3), (7.5, 1.4), (4e3, 2.4), (0.8, 1.9), (0.34, 1.5), (17, 1.8), (0.4, 1.6)),
    ("car", 10, (18, 1.25), (11.5, 1.4), (1.2e4, 2.2), (0.3, 2), (0.28, 1.5), (11, 1.8), (0.3, 1.6)),
    ("car", 4, (29, 1.2), (22, 1.3), (4e4, 2.5), (0.07, 2.5), (0.18, 1.8), (6, 2), (0.14, 1.8)),
    # A metro, a regional train, and an express.
    ("train", 6, (18, 1.2), (11, 1.3), (9e3, 2.2), (0.5, 1.7), (0.36, 1.5), (5, 2), (0.5, 1.5)),
    ("train", 2, (30, 1.3), (21, 1.4), (4e4, 3), (0.1, 2.5), (0.15, 2), (2.5, 1.8), (0.2, 2)),
    ("train", 1, (55, 1.4), (42, 1.5), (1.5e5, 3), (0.05, 2), (0.12, 2), (1.8, 1.8), (0.12, 2)),
)
# fmt: on


def odds_from_gps(features: pl.DataFrame) -> np.ndarray:
    """Spans by modes: log-odds, of which only the differences within a row matter."""
    cues = np.log(np.maximum(features.select(_CUES).to_numpy(), _FLOORS))
    odds = np.full((features.height, len(MODES)), -np.inf)
    for mode, commonness, *profile in _KINDS:
        usual, spread = np.log(profile).T
        # Student's t, since one odd cue should not rule a mode out.
        misfit = np.log(spread) + 4 * np.log1p(((cues - usual) / spread) ** 2 / 7)
        column = MODES.index(mode)
        fit = np.log(commonness) - np.nan_to_num(misfit) @ _WEIGHTS
        odds[:, column] = np.logaddexp(odds[:, column], fit)
    return odds


def as_chances(odds: np.ndarray) -> np.ndarray:
    chances = np.exp(odds - odds.max(axis=1, keepdims=True))
    return chances / chances.sum(axis=1, keepdims=True)
