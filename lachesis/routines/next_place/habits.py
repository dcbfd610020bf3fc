"""Rankings from counts: the most visited, Markov, and a conditional logit over all the evidence."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds
from scipy.special import logsumexp, softmax

from lachesis.learning.minimising import minimum
from lachesis.routines.calendar import Floats
from lachesis.routines.next_place.evidence import FEATURES, Evidence

# Before any learning, each kind of evidence speaks equally for a place.
PRIOR_WEIGHT, PRIOR_STRENGTH = 0.25, 30.0
RULED_OUT = -1e9


def most_visited(evidence: Evidence) -> Floats:
    return _shares(evidence.visits)


def markov(evidence: Evidence) -> Floats:
    """First order, updated after each visit. The most visited places settle ties."""
    return _shares(evidence.moves + most_visited(evidence))


def _shares(counts: Floats) -> Floats:
    return counts / counts.sum(axis=1, keepdims=True).clip(1e-12)


def chances(scores: Floats, possible: np.ndarray) -> Floats:
    return softmax(np.where(possible, scores, RULED_OUT), axis=1) * possible


def learn_habits(lessons: Sequence[tuple[Evidence, int]]) -> Floats:
    """The weight of each feature, from each evidence's rows before its number."""
    parts = [(each, each.lessons(until)) for each, until in lessons]
    features = np.concatenate([each.features[rows] for each, rows in parts]).astype(np.float64)
    possible = np.concatenate([each.possible[rows] for each, rows in parts])
    answer = np.concatenate([each.answer[rows] for each, rows in parts])
    chosen = features[np.arange(len(answer)), answer].sum(axis=0)

    def cost(weights: Floats) -> tuple[float, Floats]:
        scores = np.where(possible, features @ weights, RULED_OUT)
        totals, drift = logsumexp(scores, axis=1), weights - PRIOR_WEIGHT
        expected = np.tensordot(np.exp(scores - totals[:, None]), features, 2)
        penalty = PRIOR_STRENGTH * drift @ drift / 2
        return totals.sum() - chosen @ weights + penalty, expected - chosen + PRIOR_STRENGTH * drift

    return minimum(cost, np.full(FEATURES, PRIOR_WEIGHT), bounds=Bounds(lb=0))


def by_habit(evidence: Evidence, weights: Floats) -> Floats:
    return chances(evidence.features @ weights, evidence.possible)
