from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from lachesis.learning.files import ModelFile
from lachesis.telematics.sequences import trees
from lachesis.telematics.sequences.describing import random_rotations
from lachesis.telematics.sequences.models import SequenceModel, compare, deal, fit, macro_f1
from lachesis.telematics.sequences.task import UNLABELLED, Recording, Task, at_steps

TURNS = Task(("none", "left", "right"), per_step=True, window=25, hop=10, steps=8, updates=60)


def turned(signals, seed):
    rotation = random_rotations(1, np.random.default_rng(seed))[0]
    return np.hstack([signals[:, :3] @ rotation, signals[:, 3:] @ rotation])


def drive(trip):
    """A level phone, in a car that turns at random for four seconds at a time."""
    rng = np.random.default_rng(trip)
    labels = np.repeat(rng.choice(3, 20, p=[0.6, 0.2, 0.2]), 100)
    yaw = np.array([0, 0.4, -0.4])[labels]
    signals = rng.normal([0, 0, 9.81, 0, 0, 0], 0.05, (len(labels), 6))
    signals[:, 1] += 5 * yaw
    signals[:, 5] += yaw
    return Recording(signals, labels, trip, vehicle=5 * yaw[:, None])


def hum(trip, hertz, label, samples=600):
    signals = np.random.default_rng(trip).normal(0, 0.05, (samples, 6))
    signals[:, 2] += 9.81 + np.sin(np.arange(samples) / 25 * 2 * np.pi * hertz)
    return Recording(signals, np.full(samples, label), trip)


@pytest.mark.parametrize("method", ["boosting", "statistics", "cnn"])
def test_turns_learned_on_a_level_phone_are_found_at_any_angle_and_after_saving(method):
    model, unseen = fit([drive(0), drive(1)], TURNS, method), drive(2)
    signals = turned(unseen.signals, 7)
    answer = model.predict(signals)
    assert macro_f1(at_steps(unseen.labels, 10), answer.chances.argmax(axis=1)) > 0.9
    if method != "boosting":
        assert np.abs(answer.vehicle - at_steps(unseen.vehicle, 10)).mean() < 0.3
    saved = SequenceModel.from_file(ModelFile.from_bytes(model.to_file().to_bytes()))
    assert saved.task == TURNS
    np.testing.assert_array_equal(saved.predict(signals).chances, answer.chances)


def test_a_vehicles_signals_are_learned_without_any_label():
    unlabelled = replace(drive(0), labels=np.full(2000, UNLABELLED))
    answer = fit([unlabelled], TURNS, "statistics").predict(turned(drive(1).signals, 3))
    assert np.corrcoef(answer.vehicle[:, 0], at_steps(drive(1).vehicle, 10)[:, 0])[0, 1] > 0.9


def test_whole_sequences_are_scored_on_trips_left_out():
    task = Task(("slow", "fast"), per_step=False, window=50, hop=50, steps=4, updates=60)
    honest = [hum(trip, [1, 4][trip % 2], trip % 2, [600, 100][trip > 3]) for trip in range(6)]
    assert min(compare(honest, task, folds=2).scores.values()) > 0.9
    # Each trip is like the one of the other class, so only a leak could score well.
    crossed = [hum(0, 1, 0), hum(1, 4, 0), hum(2, 4, 1), hum(3, 1, 1)]
    assert compare(crossed, task, ["boosting"], folds=2).scores["boosting"] == 0


def test_a_trip_is_never_split_and_each_fold_gets_each_class():
    recordings = [
        hum(trip, 1, label, 5) for trip, label in [(0, 0), (1, 1), (2, 0), (3, 1), (0, 0)]
    ]
    assert deal(recordings, 2).tolist() == [0, 0, 1, 1, 0]


@pytest.mark.parametrize("present", [[2], [0, 3], [0, 1, 3]])
def test_trees_as_arrays_answer_as_scikit_learn_does(present, monkeypatch):
    rng, fitted = np.random.default_rng(0), []
    features = rng.normal(size=(300, 4))
    labels = np.array(present)[(features[:, 0] * 2).astype(int) % len(present)]
    original = HistGradientBoostingClassifier.fit
    monkeypatch.setattr(
        HistGradientBoostingClassifier,
        "fit",
        lambda *given: fitted.append(given[0]) or original(*given),
    )
    chances = trees.chances(trees.grow(features, labels, 4), features)
    expected = fitted[0].predict_proba(features) if len(present) > 1 else np.ones((300, 1))
    np.testing.assert_allclose(chances[:, present], expected, atol=1e-9)
