"""Learns from labelled legs how far, and where, the rules are wrong.

The model is a logistic regression that starts from the rules' odds. A few people give most labels,
and corrections are only ever made to mistakes, so it is held close to the rules: by a penalty, and
by unlabelled stretches, which count a little as examples of what the rules call them.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import log_softmax, softmax

from lachesis.labels import MODES
from lachesis.telematics.modes.tables import WEIGHTS

FEATURES_VERSION = 1
MIXTURES = 60
MAX_ANCHORS = 600
ANCHOR_WEIGHT = 0.1
RAILS = "on others' labelled rails"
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
        self.subjects, self.names = subjects, features.columns
        self.modes = modes
        self.odds = np.maximum(log_softmax(odds, axis=1), -7)
        self.terms = _terms(features)
        self.anchors = unlabelled[:: len(unlabelled) // MAX_ANCHORS + 1]

    def fit(self, examples: np.ndarray, rails: np.ndarray, boldness: Boldness) -> np.ndarray:
        from scipy.optimize import minimize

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

        found = minimize(cost, np.zeros(free.size), jac=True, method="L-BFGS-B", tol=1e-5)
        return boldness.share * found.x.reshape(free.shape)

    def apply(self, model: np.ndarray, rows: np.ndarray, rails: np.ndarray) -> np.ndarray:
        return self.odds[rows] + self._with_rails(rows, rails) @ model

    def as_table(self, model: np.ndarray) -> pl.DataFrame:
        mixtures = (f"mixture {number + 1}" for number in range(MIXTURES))
        terms = np.repeat([*self.names, *mixtures, "constant", RAILS], len(MODES))
        return pl.DataFrame([terms, MODES * len(model), model.ravel()], WEIGHTS, orient="col")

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


def _terms(features: pl.DataFrame) -> np.ndarray:
    """Standardised features, and fixed random mixtures of them, which let boundaries curve."""
    logged = features.with_columns(pl.col("^.*_(m|s|mps|deg|km)$").log1p()).fill_nan(None)
    scores = (pl.all() - pl.all().mean()) / (pl.all().std() + 1e-3)
    plain = logged.select(scores.clip(-3, 3).fill_nan(None).fill_null(0)).to_numpy()
    mixing = np.random.default_rng(0).normal(size=(features.width + 1, MIXTURES))
    mixed = np.tanh(plain @ mixing[1:] / 4 + mixing[0])
    return np.column_stack([plain, mixed, np.ones(len(plain))])
