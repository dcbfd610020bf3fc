"""Fits each kind of model, and scores it on trips left out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from lachesis.learning.files import ModelFile
from lachesis.learning.supervision import report, stage
from lachesis.telematics.sequences import trees
from lachesis.telematics.sequences.examples import Windowed
from lachesis.telematics.sequences.task import (
    TITLES,
    UNLABELLED,
    Method,
    Prediction,
    Recording,
    Task,
    at_steps,
)

BOOSTED_WINDOWS = 4000
_WINDOWS_AT_A_TIME = 2048


@dataclass(frozen=True)
class SequenceModel:
    task: Task
    method: Method
    arrays: Mapping[str, np.ndarray]

    def predict(self, signals: np.ndarray) -> Prediction:
        """A row for each `task.hop` samples. With one label per sequence, rows change slowly."""
        unlabelled = np.full(len(signals), UNLABELLED, np.int8)
        steps = Windowed([Recording(signals, unlabelled, 0)], self.task)
        if self.method != "boosting":
            from lachesis.telematics.sequences import networks

            return networks.predict(self.arrays, steps, self.method)
        chances = trees.chances(self.arrays, _described(steps, np.arange(len(steps))))
        return Prediction(
            chances if self.task.per_step else uniform_filter1d(chances, self.task.steps, axis=0)
        )

    def to_file(self, **card: Any) -> ModelFile:
        return ModelFile(card | {"task": asdict(self.task), "method": self.method}, {**self.arrays})

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        stated = file.card["task"]
        task = Task(**stated | {name: tuple(stated[name]) for name in ("classes", "vectors")})
        return cls(task, file.card["method"], file.arrays)


def fit(
    recordings: Sequence[Recording], task: Task, method: Method, seed: int = 0, note: str = ""
) -> SequenceModel:
    """There must be a label, or for a network a label or a vehicle's signal."""
    steps, name = Windowed(recordings, task), TITLES[method] + note
    if method != "boosting":
        from lachesis.telematics.sequences import networks

        return SequenceModel(task, method, networks.fit(name, steps, method, seed))
    report(0, f"Training {name}")
    rng = np.random.default_rng(seed)
    drawn = np.sort(steps.draw(min(BOOSTED_WINDOWS, 3 * len(steps)), rng))
    grown = trees.grow(_described(steps, drawn, rng), steps.labels[drawn], len(task.classes))
    return SequenceModel(task, method, grown)


def _described(
    steps: Windowed, which: np.ndarray, rng: np.random.Generator | None = None
) -> np.ndarray:
    batches = np.array_split(which[:, None], -(-len(which) // _WINDOWS_AT_A_TIME))
    return np.concatenate([steps.gather(batch, True, rng)[:, 0] for batch in batches])


def deal(recordings: Sequence[Recording], folds: int) -> np.ndarray:
    """The fold of each recording. A trip stays whole, and trips that are alike are spread out."""
    classes: dict[int, set[int]] = {}
    for each in recordings:
        classes.setdefault(each.trip, set()).update(np.unique(each.labels).tolist())
    trips = sorted(classes, key=lambda trip: sorted(classes[trip] - {UNLABELLED}))
    fold_of = {trip: number % folds for number, trip in enumerate(trips)}
    return np.array([fold_of[each.trip] for each in recordings])


def held_out(
    recordings: Sequence[Recording], task: Task, method: Method, folds: int = 3, seed: int = 0
) -> list[Prediction]:
    """For each recording, the answer of a model that never saw its trip. Two trips need labels."""
    fold_of, answers = deal(recordings, folds), {}
    count = fold_of.max() + 1
    for fold in range(count):
        others = [recordings[at] for at in np.flatnonzero(fold_of != fold).tolist()]
        with stage(fold / count, (fold + 1) / count):
            model = fit(others, task, method, seed, f", test {fold + 1} of {count}")
        for at in np.flatnonzero(fold_of == fold).tolist():
            answers[at] = model.predict(recordings[at].signals)
    return [answers[at] for at in sorted(answers)]


def macro_f1(truth: np.ndarray, answers: np.ndarray) -> float:
    """The mean F1 over the classes that are in the truth."""
    labelled = truth != UNLABELLED
    truth, answers = truth[labelled], answers[labelled]
    scores = [
        2
        * np.sum(answers[truth == each] == each)
        / (np.sum(truth == each) + np.sum(answers == each))
        for each in np.unique(truth)
    ]
    return float(np.mean(scores))


@dataclass(frozen=True)
class Contest:
    """How each method did on trips left out."""

    scores: dict[Method, float]  # macro-F1 over labelled steps
    answers: dict[Method, list[Prediction]]  # one for each recording


def compare(
    recordings: Sequence[Recording],
    task: Task,
    methods: Sequence[Method] = ("boosting", "statistics"),
    folds: int = 3,
    seed: int = 0,
) -> Contest:
    truth = np.concatenate([at_steps(each.labels, task.hop) for each in recordings])
    contest = Contest({}, {})
    for number, method in enumerate(methods):
        with stage(number / len(methods), (number + 1) / len(methods)):
            answers = contest.answers[method] = held_out(recordings, task, method, folds, seed)
        given = np.concatenate([each.chances.argmax(axis=1) for each in answers])
        contest.scores[method] = macro_f1(truth, given)
    return contest
