"""Learns from labelled legs how far, and where, the rules are wrong.

The model is a logistic regression that starts from the rules' odds. A few people give most labels,
and corrections are only ever made to mistakes, so it is held close to the rules: by a penalty, and
by unlabelled stretches, which count a little as examples of what the rules call them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import log_softmax, softmax

from lachesis.tables.labels import MODES

FEATURES_VERSION = 2
MIXTURES = 60
MAX_ANCHORS = 600
ANCHOR_WEIGHT = 0.1
_TRAIN = MODES.index("train")


@dataclass(frozen=True)
class Boldness:
    penalty: float
    share: float  # of the learned change that is applied


CAUTIOUS, BOLD = Boldness(penalty=40, share=0.7), Boldness(penalty=2, share=1)


class Learner:
    """Holds every span, labelled or not. A model is a matrix of terms by modes."""

    def __init__(
        self,
        subjects: pl.Series,
        modes: np.ndarray,
        features: pl.DataFrame,
        odds: np.ndarray,
        unlabelled: np.ndarray,
    ) -> None:
        self.subjects, self.modes, self.odds = subjects, modes, _tempered(odds)
        self.recipe = _recipe(features)
        self.terms = _terms(features, self.recipe)
        self.anchors = unlabelled[:: len(unlabelled) // MAX_ANCHORS + 1]

    def fit(self, examples: np.ndarray, rails: np.ndarray, boldness: Boldness) -> np.ndarray:
        from lachesis.learning.minimising import minimum

        rows = np.concatenate([examples, self.anchors])
        terms, odds = self._with_rails(rows, rails), self.odds[rows]
        guesses = softmax(self.odds[self.anchors], axis=1)
        truth = np.vstack([np.eye(len(MODES))[self.modes[examples]], guesses])
        weights = np.append(self._weights(examples), np.full(len(guesses), ANCHOR_WEIGHT))[:, None]
        # Rails say something of trains alone, and anchors know nothing of them.
        terms[len(examples) :, -1] = 0
        free = np.ones((terms.shape[1], len(MODES)))
        free[-1] = np.arange(len(MODES)) == _TRAIN

        def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
            model = flat.reshape(free.shape)
            fit = log_softmax(odds + terms @ model, axis=1)
            slope = terms.T @ (weights * (np.exp(fit) - truth)) + boldness.penalty * model
            return boldness.penalty / 2 * flat @ flat - np.sum(weights * truth * fit), (
                slope * free
            ).ravel()

        found = minimum(cost, np.zeros(free.size), tol=1e-5)
        return boldness.share * found.reshape(free.shape)

    def apply(self, model: np.ndarray, rows: np.ndarray, rails: np.ndarray) -> np.ndarray:
        return self.odds[rows] + self._with_rails(rows, rails) @ model

    def portable(self, examples: np.ndarray, boldness: Boldness) -> dict[str, np.ndarray]:
        """A model for `adjusted`. It is fitted without rails, which would tell where people go."""
        weights = self.fit(examples, np.zeros(len(self.odds)), boldness)
        return self.recipe | {"weights": weights[:-1]}

    def _with_rails(self, rows: np.ndarray, rails: np.ndarray) -> np.ndarray:
        # Scaled up, so that the penalty holds this one term back less.
        return np.column_stack([self.terms[rows], 10 * rails[rows]])

    def _weights(self, examples: np.ndarray) -> np.ndarray:
        """One person's many legs count for less each, and a rare mode's for more."""
        table = pl.DataFrame({"who": self.subjects.gather(examples), "mode": self.modes[examples]})
        weight = pl.len().over("who", "mode").pow(-0.5)
        table = table.with_columns(weight=weight)
        evened = pl.col("weight") / (pl.col("weight").sum().over("mode") + 5)
        return table.select(evened / evened.mean()).to_series().to_numpy()


def adjusted(
    model: Mapping[str, np.ndarray], features: pl.DataFrame, odds: np.ndarray
) -> np.ndarray:
    """The rules' odds, as a model from any project would change them."""
    return _tempered(odds) + _terms(features, model) @ model["weights"]


def _tempered(odds: np.ndarray) -> np.ndarray:
    return np.maximum(log_softmax(odds, axis=1), -7)


def _logged(features: pl.DataFrame) -> pl.DataFrame:
    return features.with_columns(pl.col("^.*_(m|s|mps|deg|km)$").log1p()).fill_nan(None)


def _recipe(features: pl.DataFrame) -> dict[str, np.ndarray]:
    logged = _logged(features)
    return {
        "centre": logged.mean().to_numpy(),
        "spread": logged.std().to_numpy() + 1e-3,
        "mixing": np.random.default_rng(0).normal(size=(features.width + 1, MIXTURES)),
    }


def _terms(features: pl.DataFrame, recipe: Mapping[str, np.ndarray]) -> np.ndarray:
    """Standardised features, and fixed random mixtures of them, which let boundaries curve."""
    scores = (_logged(features).to_numpy() - recipe["centre"]) / recipe["spread"]
    plain, mixing = np.nan_to_num(scores.clip(-3, 3)), recipe["mixing"]
    mixed = np.tanh(plain @ mixing[1:] / 4 + mixing[0])
    return np.column_stack([plain, mixed, np.ones(len(plain))])
