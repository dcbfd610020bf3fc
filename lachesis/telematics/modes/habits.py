"""People keep to their ways: the vehicles that they use, and the one that they take on a route."""

import numpy as np
import polars as pl
from scipy.special import softmax

from lachesis.tables.labels import MODES
from lachesis.telematics.modes.routes import Routes

VEHICLES = [MODES.index(mode) for mode in ("bike", "bus", "car", "train")]
ON_ROADS = VEHICLES[:3]
# Every subject starts with this many rides in each vehicle, so a few real ones change little.
ASSUMED_RIDES = 3
# However seldom it is used, a vehicle is never ruled out.
LEAST_SHARE = 0.04
PULL_OF_HABIT = 0.7
PULL_OF_ROUTE = 4.0
_ROUNDS = 5


def habit_odds(
    odds: np.ndarray, subjects: pl.Series, counted: np.ndarray | bool = True
) -> np.ndarray:
    """What each subject's mix of road vehicles adds to the odds (Saerens et al. 2002)."""
    subject = subjects.rank("dense").to_numpy().astype(np.int64) - 1
    added = np.zeros_like(odds)
    for _ in range(_ROUNDS):
        chances = softmax(odds + added, axis=1)[:, ON_ROADS]
        rides = (
            np.column_stack([np.bincount(subject, each * counted) for each in chances.T])
            + ASSUMED_RIDES
        )
        shares = np.maximum(rides / rides.sum(axis=1, keepdims=True), LEAST_SHARE)
        added[:, ON_ROADS] = PULL_OF_HABIT * np.log(shares * len(ON_ROADS))[subject]
    return added


def route_odds(own: Routes, labelled: np.ndarray, modes: np.ndarray) -> np.ndarray:
    """What it adds that a subject labelled a ride over nearly all the same ground."""
    tally = own.tally(labelled, modes)
    shares = tally / np.maximum(tally.sum(axis=1, keepdims=True), 1)
    same = np.column_stack([own.mean(shares[own.cell, mode]) for mode in VEHICLES])
    added = np.zeros((own.spans, len(MODES)))
    added[:, VEHICLES] = PULL_OF_ROUTE * np.clip(2.5 * (same - 0.4), 0, 1)
    return added
