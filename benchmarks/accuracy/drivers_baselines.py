"""The two plain ways to find a foreign trip, from scikit-learn and sharing no product code."""

import copy

import numpy as np
import polars as pl
from sklearn.ensemble import IsolationForest
from sklearn.mixture import GaussianMixture

from benchmarks.accuracy.drivers_data import Case, Trips


class Baselines:
    def __init__(self, trips: Trips) -> None:
        self.seconds = {
            (driver, number): _each_second(trip)
            for driver, own in enumerate(trips)
            for number, trip in enumerate(own)
        }
        self.statistics = {
            trip: np.percentile(seconds, [5, 25, 50, 75, 95], axis=0).ravel()
            for trip, seconds in self.seconds.items()
        }
        self.backgrounds: dict[frozenset[int], GaussianMixture] = {}

    def scores(self, case: Case) -> dict[str, np.ndarray]:
        return {"baseline forest": self._forest(case), "baseline mixture": self._mixture(case)}

    def _forest(self, case: Case) -> np.ndarray:
        history, tests = (
            [self.statistics[trip] for trip in each] for each in (case.history, case.tests)
        )
        return -IsolationForest(random_state=0).fit(history).score_samples(tests)

    def _mixture(self, case: Case) -> np.ndarray:
        if (pair := frozenset([case.own, case.foreign])) not in self.backgrounds:
            others = np.vstack([each for trip, each in self.seconds.items() if trip[0] not in pair])
            mixture = GaussianMixture(16, covariance_type="diag", reg_covar=1e-3, random_state=0)
            self.backgrounds[pair] = mixture.fit(others[:: len(others) // 20_000 + 1])
        background = self.backgrounds[pair]
        history = np.vstack([self.seconds[trip] for trip in case.history])
        shares, own = background.predict_proba(history), copy.copy(background)
        own.means_ = (shares.T @ history + 16 * background.means_) / (shares.sum(0)[:, None] + 16)
        tests = (self.seconds[trip] for trip in case.tests)
        return np.array([background.score(each) - own.score(each) for each in tests])


def _each_second(trip: pl.DataFrame) -> np.ndarray:
    """Speed, acceleration, jerk, lateral acceleration and yaw rate."""
    steps = np.diff(trip["x"].to_numpy().astype(float) + 1j * trip["y"].to_numpy())
    speed = np.abs(steps)
    yaw_rate = np.abs(np.angle(steps[1:] * steps[:-1].conj())) * (speed[1:] > 1)
    forward = np.diff(speed)
    signals = [speed[1:], forward, np.gradient(forward), speed[1:] * yaw_rate, yaw_rate]
    return np.column_stack(signals)[(speed[1:] < 60) & (np.abs(forward) < 8)]
