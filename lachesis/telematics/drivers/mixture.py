"""A background Gaussian mixture of everyone's drives, and its means adapted to some of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

RELEVANCE = 16
MAX_DRIVES = 20_000
# This many subjects show in which directions drivers differ, and only those are then kept.
MIN_SUBJECTS_TO_PROJECT = 20
DIRECTIONS = 10
# Features that nearly repeat each other would otherwise magnify their tiny differences.
SHRINKAGE = 0.2
CLIP = 3
_LEAST_SPREAD = 0.01


@dataclass(frozen=True)
class Background:
    """Its components share one covariance, that of a subject's drives about their own mean.

    `whitening` turns that into the identity, and `means` lie in the space that it leads to.
    """

    centre: np.ndarray
    spread: np.ndarray
    projection: np.ndarray
    whitening: np.ndarray
    means: np.ndarray
    weights: np.ndarray
    # A single truth value: whether it was fitted on one subject alone.
    lone: np.ndarray

    @classmethod
    def fit(cls, fingerprints: np.ndarray, owners: np.ndarray, components: int = 1) -> Self:
        """`owners` tells each drive's subject from the others. A fingerprint may lack features."""
        every = len(fingerprints) // MAX_DRIVES + 1
        given = np.ma.masked_invalid(fingerprints[::every])
        _, owners, counts = np.unique(owners[::every], return_inverse=True, return_counts=True)
        centre = given.mean(axis=0).filled(0)
        spread = np.maximum(given.std(axis=0).filled(1), _LEAST_SPREAD)
        points = _standard(given.data, centre, spread)
        own_means = np.zeros((len(counts), len(centre)))
        np.add.at(own_means, owners, points / counts[owners, None])
        apart = points - own_means[owners]

        projection = np.eye(len(centre))
        if len(regulars := own_means[counts >= RELEVANCE]) >= MIN_SUBJECTS_TO_PROJECT:
            # Fisher's discriminants.
            whitening = _whitening(apart)
            axes = np.linalg.eigh(np.cov((regulars @ whitening).T)).eigenvectors
            projection = whitening @ axes[:, -DIRECTIONS:]
        whitening = _whitening(apart @ projection)
        fitted = _components(points @ projection @ whitening, components)
        return cls(centre, spread, projection, whitening, *fitted, np.array(len(counts) == 1))

    def points(self, fingerprints: np.ndarray) -> np.ndarray:
        """Fingerprints on a common scale, with the usual value for any feature that is missing."""
        return _standard(fingerprints, self.centre, self.spread) @ self.projection

    def evidence(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each drive and component: its soft count, and that times its offset from the mean."""
        whitened = points @ self.whitening
        shares = _shares(whitened, self.means, self.weights)
        return shares, shares[:, :, None] * (whitened[:, None] - self.means)


class Adaptation:
    """The background's means drawn towards some drives, of which it keeps only the sums.

    A new mean is a·(the drives' mean) + (1 − a)·(the background's), with a = n / (n + 16) for a
    component's soft count n. After Reynolds, Quatieri and Dunn (2000).
    """

    def __init__(self, background: Background) -> None:
        self.counts = np.zeros(len(background.means))
        self.sums = np.zeros_like(background.means)

    def add(self, shares: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> None:
        """Take in drives' `evidence`. A negative weight takes a drive out again."""
        self.counts += weights @ shares
        self.sums += np.einsum("n,nkd->kd", weights, offsets)

    @property
    def pull(self) -> np.ndarray:
        """How far one more drive would move each mean, as a share of the way to it."""
        return 1 / (self.counts + RELEVANCE)

    @property
    def shifts(self) -> np.ndarray:
        """The adapted means less the background's."""
        return self.sums * self.pull[:, None]

    def log_ratios(self, shares: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Each drive's log-likelihood here less that in the background, at the same soft counts."""
        shifts = self.shifts
        return offsets.reshape(len(shares), -1) @ shifts.ravel() - shares @ (shifts**2).sum(1) / 2


def _standard(fingerprints: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.nan_to_num((fingerprints - centre) / spread).clip(-CLIP, CLIP)


def _whitening(apart: np.ndarray) -> np.ndarray:
    within = apart.T @ apart / len(apart)
    sphere = np.eye(len(within)) * max(within.diagonal().mean(), _LEAST_SPREAD)
    return np.linalg.cholesky(np.linalg.inv((1 - SHRINKAGE) * within + SHRINKAGE * sphere))


def _shares(points: np.ndarray, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    logs = points @ means.T - (means**2).sum(axis=1) / 2 + np.log(weights)
    shares = np.exp(logs - logs.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


def _components(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Means and weights by expectation-maximisation. scikit-learn's cannot hold the covariance."""
    means = points[np.linspace(0, len(points) - 1, count, dtype=int)]
    weights = np.full(count, 1 / count)
    for _ in range(30):
        shares = _shares(points, means, weights) + 1e-12
        means, weights = shares.T @ points / shares.sum(axis=0)[:, None], shares.mean(axis=0)
    return means, weights
