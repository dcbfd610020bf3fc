"""Learns modes from the phone's own signals, with the sequence models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import log_softmax, logsumexp

from lachesis.analyses.models import Model, scorecard
from lachesis.learning.files import ModelFile
from lachesis.learning.supervision import stage
from lachesis.tables.labels import MODES
from lachesis.telematics.modes.saving import packed
from lachesis.telematics.modes.spans import rows_within
from lachesis.telematics.modes.testing import beats, mean_f1, named, no_model, trained_on
from lachesis.telematics.sequences import models
from lachesis.telematics.sequences.task import TITLES, Method, Prediction, Recording, Task
from lachesis.telematics.sequences.windows import RATE_HZ, bursts
from lachesis.wording import counted

TASK = Task(MODES, per_step=False, window=5 * RATE_HZ, hop=5 * RATE_HZ, steps=12, updates=100)
MIN_SENSED_S = 30
# Longer recordings are learned from in part, so that a correction stays quick.
MAX_LEARNED_S = 4 * 3600
MAX_EXAMPLES = 240
FOLDS = 4
# How much the model counts beside the rules and GPS.
SAY = 2.0
WITHOUT = "Without a sensor model"


def signals_of(spans: pl.DataFrame, samples: pl.DataFrame) -> Iterator[np.ndarray]:
    """Each span's signals, with any gaps in them closed."""
    for first, end in rows_within(spans, samples).T.tolist():
        yield np.concatenate([burst.signals for burst in bursts(samples[first:end])])


def learn_from_sensors(
    spans: pl.DataFrame,
    examples: np.ndarray,
    odds: np.ndarray,
    samples: pl.DataFrame,
    methods: Sequence[Method],
) -> Model:
    """Spans have a `label` and `sensed_s`. `examples` are the rows of labelled ones."""
    sensed = spans["sensed_s"].to_numpy() >= MIN_SENSED_S
    examples = _testable(spans, examples[sensed[examples]])
    truth = np.array([MODES.index(mode) for mode in spans["label"].gather(examples)], np.int64)
    if len(known := np.unique(truth)) < 2:
        note = "Learning from sensors starts when two modes each have two labelled legs with them."
        return no_model(note)
    most = RATE_HZ * MAX_LEARNED_S // len(examples)
    recordings = []
    for trip, signals in enumerate(signals_of(spans[examples], samples)):
        middle = signals[max(len(signals) - most, 0) // 2 :][:most].copy()
        recordings.append(Recording(middle, np.full(len(middle), truth[trip], np.int8), trip))
    with stage(0, 0.8):
        contest = models.compare(recordings, TASK, methods, FOLDS)

    given = {
        method: _heard(odds[examples], answers, known).argmax(axis=1)
        for method, answers in contest.answers.items()
    }
    best = max(methods, key=lambda method: (mean_f1(truth, given[method]), contest.scores[method]))
    without = odds[examples].argmax(axis=1)
    answers = {TITLES[method]: named(each) for method, each in given.items()}
    model = replace(
        no_model(f"Learned from {counted(len(examples), 'leg')}, and tested on legs left out."),
        scorecard=scorecard(named(truth), answers | {WITHOUT: named(without)}),
        trained_on=trained_on(spans["subject"].gather(examples)),
    )
    if not beats(truth, given[best], without, by=1):
        return replace(model, note=f"{model.note} It is not used: it did not clearly help.")
    with stage(0.8, 1):
        file = models.fit(recordings, TASK, best).to_file(known=known.tolist())
    note = f"{model.note} In use: {TITLES[best]}."
    return replace(model, in_use=True, note=note, weights=packed("sensors", file))


def with_sensors(
    file: ModelFile, spans: pl.DataFrame, odds: np.ndarray, samples: pl.DataFrame
) -> np.ndarray:
    """The odds, with a model's answers for unlabelled spans taken in."""
    fitted, odds = models.SequenceModel.from_file(file), odds.copy()
    asked = np.flatnonzero((spans["sensed_s"] >= MIN_SENSED_S) & spans["label"].is_null())
    if len(asked):
        heard = [fitted.predict(signals) for signals in signals_of(spans[asked], samples)]
        odds[asked] = _heard(odds[asked], heard, np.array(file.card["known"]))
    return odds


def _testable(spans: pl.DataFrame, examples: np.ndarray) -> np.ndarray:
    """The latest legs of each mode that has enough of them to leave one out."""
    legs = pl.DataFrame({"row": examples, "mode": spans["label"].gather(examples)})
    later = pl.int_range(pl.len()).reverse().over("mode")
    kept = (pl.len().over("mode") > 1) & (later < MAX_EXAMPLES // len(MODES))
    return legs.filter(kept)["row"].to_numpy()


def _heard(odds: np.ndarray, answers: Sequence[Prediction], known: np.ndarray) -> np.ndarray:
    """The model shares out only the chance of the modes that it was taught."""
    said = np.log([each.chances.mean(axis=0)[known] + 0.01 for each in answers])
    heard = odds.copy()
    heard[:, known] = logsumexp(odds[:, known], axis=1, keepdims=True) + log_softmax(
        odds[:, known] + SAY * said, axis=1
    )
    return heard
