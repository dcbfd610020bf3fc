"""Gradient-boosted trees, kept as plain arrays so that a saved model can run no code."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

ROUNDS = 40
DEPTH = 4
_ROWS_AT_A_TIME = 4096


def grow(features: np.ndarray, labels: np.ndarray, classes: int) -> dict[str, np.ndarray]:
    """Labels are numbers below `classes`. A class that is not among them is never answered."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    boosting = HistGradientBoostingClassifier(
        learning_rate=0.2,
        max_iter=ROUNDS,
        max_depth=DEPTH,
        max_bins=31,
        max_features=0.3,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=0,
    ).fit(features, labels)
    # With two classes there is one tree in each round, which speaks for the second.
    spoken_for = boosting.classes_[-boosting.n_trees_per_iteration_ :]
    prior = np.full(classes, -np.inf)
    prior[boosting.classes_] = 0
    prior[spoken_for] = boosting._baseline_prediction.ravel()
    trees = [tree.nodes for each_round in boosting._predictors for tree in each_round]
    sizes = [len(tree) for tree in trees]
    nodes, roots = np.concatenate(trees), np.cumsum([0, *sizes[:-1]])
    branches = np.column_stack([nodes["left"], nodes["right"]]) + np.repeat(roots, sizes)[:, None]
    return {
        "prior": prior,
        "roots": roots,
        "votes": np.eye(classes)[np.resize(spoken_for, len(trees))],
        "feature": nodes["feature_idx"].astype(np.int64),
        "threshold": nodes["num_threshold"].copy(),
        "branches": np.where(nodes["is_leaf"][:, None], np.arange(len(nodes))[:, None], branches),
        "value": nodes["value"].copy(),
    }


def chances(trees: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    odds = []
    for at in range(0, len(features), _ROWS_AT_A_TIME):
        rows = features[at : at + _ROWS_AT_A_TIME]
        node = np.tile(trees["roots"], (len(rows), 1))
        for _ in range(DEPTH):
            above = np.take_along_axis(rows, trees["feature"][node], 1) > trees["threshold"][node]
            node = trees["branches"][node, above.view(np.uint8)]
        odds.append(trees["prior"] + trees["value"][node] @ trees["votes"])
    return softmax(np.concatenate(odds), axis=1)
