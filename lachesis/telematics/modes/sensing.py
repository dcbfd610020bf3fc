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
from lachesis.telematics.modes.tables import numbered
from lachesis.telematics.modes.trial import beats, mean_f1, named, no_model, trained_on
from lachesis.telematics.sequences import models
from lachesis.telematics.sequences.task import TITLES, Method, Prediction, Recording, Task
from lachesis.telematics.sequences.windows import PHONE_CHANNELS, RATE_HZ, bursts
from lachesis.wording import counted

TASK = Task(MODES, per_step=False, window=5 * RATE_HZ, hop=5 * RATE_HZ, steps=12, updates=100)
MIN_SENSED_S = 30
# Longer recordings are learned from in part, so that a correction stays quick.
MAX_LEARNED_S = 4 * 3600
MAX_LEGS_OF_A_MODE = 34
FOLDS = 4
# How much the model counts beside the rules and GPS.
SAY = 2.0
WITHOUT = "Without a sensor model"
_IS_RECENT = pl.int_range(pl.len()).reverse() < MAX_LEGS_OF_A_MODE


def signals_of(spans: pl.DataFrame, samples: pl.DataFrame) -> Iterator[np.ndarray]:
    """Each span's signals, with any gaps in them closed."""
    for first, end in rows_within(spans, samples).T.tolist():
        yield np.concatenate([burst.signals for burst in bursts(samples[first:end])])


def clips_of(evidence: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """`CLIPS` of as much of each subject's labelled recordings as could be learned from."""
    sensed = pl.col("label").is_not_null() & (pl.col("sensed_s") >= MIN_SENSED_S)
    labels = evidence.filter(sensed).filter(_IS_RECENT.over("subject", "label"))
    legs = labels.select(pl.len().over("subject")).to_series()
    clips = [
        _middle(signals, count).tobytes()
        for signals, count in zip(signals_of(labels, samples), legs, strict=True)
    ]
    return labels.select("subject", "start").with_columns(signals=pl.Series(clips, dtype=pl.Binary))


def examples_among(spans: pl.DataFrame, clips: pl.DataFrame) -> pl.DataFrame:
    """The legs to learn from, if any. It takes two modes, each with enough to leave one out."""
    return (
        spans.drop_nulls("label")
        .join(clips, ["subject", "start"], maintain_order="left")
        .filter((_IS_RECENT & (pl.len() > 1)).over("label"))
        .filter(pl.col("label").n_unique() > 1)
    )


def learn_from_sensors(
    spans: pl.DataFrame, clips: pl.DataFrame, methods: Sequence[Method]
) -> Model:
    """Spans are in time order."""
    if (examples := examples_among(spans, clips)).is_empty():
        note = "Learning from sensors starts when two modes each have two labelled legs with them."
        return no_model(note)
    truth, odds = numbered(examples["label"]), examples["odds"].to_numpy()
    known, recordings = np.unique(truth), []
    for trip, clip in enumerate(examples["signals"]):
        signals = np.frombuffer(clip, np.float32).reshape(-1, len(PHONE_CHANNELS))
        middle = _middle(signals, examples.height).copy()
        recordings.append(Recording(middle, np.full(len(middle), truth[trip], np.int8), trip))
    with stage(0, 0.8):
        contest = models.compare(recordings, TASK, methods, FOLDS)

    given = {
        method: _heard(odds, answers, known).argmax(axis=1)
        for method, answers in contest.answers.items()
    }
    best = max(methods, key=lambda method: (mean_f1(truth, given[method]), contest.scores[method]))
    without = odds.argmax(axis=1)
    answers = {TITLES[method]: named(each) for method, each in given.items()}
    model = replace(
        no_model(f"Learned from {counted(len(examples), 'leg')}, and tested on legs left out."),
        scorecard=scorecard(named(truth), answers | {WITHOUT: named(without)}),
        trained_on=trained_on(examples["subject"]),
    )
    if not beats(truth, given[best], without, by=1):
        return replace(model, note=f"{model.note} It is not used: it did not clearly help.")
    with stage(0.8, 1):
        file = models.fit(recordings, TASK, best).to_file(known=known.tolist())
    note = f"{model.note} In use: {TITLES[best]}."
    return replace(model, in_use=True, note=note, weights=packed("sensors", file))


def with_sensors(file: ModelFile, spans: pl.DataFrame, samples: pl.DataFrame) -> np.ndarray:
    """The spans' odds, with a model's answers for the unlabelled ones taken in."""
    fitted, odds = models.SequenceModel.from_file(file), spans["odds"].to_numpy(writable=True)
    asked = np.flatnonzero((spans["sensed_s"] >= MIN_SENSED_S) & spans["label"].is_null())
    if len(asked):
        heard = [fitted.predict(signals) for signals in signals_of(spans[asked], samples)]
        odds[asked] = _heard(odds[asked], heard, np.array(file.card["known"]))
    return odds


def _middle(signals: np.ndarray, legs: int) -> np.ndarray:
    """One leg's share of what is learned from."""
    most = RATE_HZ * MAX_LEARNED_S // legs
    return signals[max(len(signals) - most, 0) // 2 :][:most]


def _heard(odds: np.ndarray, answers: Sequence[Prediction], known: np.ndarray) -> np.ndarray:
    """The model shares out only the chance of the modes that it was taught."""
    said = np.log([each.chances.mean(axis=0)[known] + 0.01 for each in answers])
    heard = odds.copy()
    heard[:, known] = logsumexp(odds[:, known], axis=1, keepdims=True) + log_softmax(
        odds[:, known] + SAY * said, axis=1
    )
    return heard
