"""Score modes from a phone's sensors alone, leaving out one trip at a time.

Each trip that is tested is first turned to a random angle.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.harness import arguments, show
from lachesis.tables.fixes import TIME
from lachesis.tables.labels import MODES
from lachesis.tables.sensors import complete
from lachesis.telematics.modes.sensing import TASK
from lachesis.telematics.sequences.describing import random_rotations
from lachesis.telematics.sequences.models import fit, macro_f1
from lachesis.telematics.sequences.task import TITLES, Method, Recording
from lachesis.telematics.sequences.windows import bursts, windows

# From the trips to learn from, and a seed, to a function that gives each window's mode.
Learn = Callable[[Sequence[Recording], int], Callable[[np.ndarray], np.ndarray]]


def trips(path: Path) -> pl.DataFrame:
    """Samples of the modes that have two trips or more. Each trip is a subject."""
    rows = pl.read_parquet(path).with_columns(pl.col("mode").replace(["metro", "tram"], "train"))
    return rows.filter(pl.col("trip").n_unique().over("mode") > 1).with_columns(
        subject="trip", time=(pl.col("t").cast(pl.Float64) * 1e6).round().cast(pl.Int64).cast(TIME)
    )


def recordings_of(samples: pl.DataFrame) -> list[Recording]:
    recordings = []
    for number, trip in enumerate(samples.partition_by("trip")):
        signals = np.concatenate([burst.signals for burst in bursts(complete(trip))])
        labels = np.full(len(signals), MODES.index(trip["mode"][0]))
        recordings.append(Recording(signals, labels, number))
    return recordings


def turned(signals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    rotation = random_rotations(1, rng)[0]
    return np.hstack([signals[:, :3] @ rotation, signals[:, 3:] @ rotation])


def plain_statistics(signals: np.ndarray) -> np.ndarray:
    """Least, greatest, mean and spread of each axis, and of each sensor's magnitude."""
    sizes = [np.linalg.norm(signals[:, at : at + 3], axis=1) for at in (0, 3)]
    cut = windows(np.column_stack([signals, *sizes]), TASK.window, TASK.hop)
    return np.hstack([summary(cut, axis=2) for summary in (np.min, np.max, np.mean, np.std)])


def baseline(others: Sequence[Recording], seed: int) -> Callable[[np.ndarray], np.ndarray]:
    """It learns from rotated copies too, to be a fair rival."""
    rng = np.random.default_rng(seed)
    copies = [
        (plain_statistics(turned(each.signals, rng)), each.labels[0]) for each in [*others] * 4
    ]
    labels = np.concatenate([np.full(len(rows), label) for rows, label in copies])
    boosting = HistGradientBoostingClassifier(max_iter=50, class_weight="balanced")
    boosting.fit(np.vstack([rows for rows, _ in copies]), labels)
    return lambda signals: boosting.predict(plain_statistics(signals))


def ours(method: Method) -> Learn:
    def learn(others: Sequence[Recording], seed: int) -> Callable[[np.ndarray], np.ndarray]:
        model = fit(others, TASK, method, seed)
        return lambda signals: model.predict(signals).chances.argmax(axis=1)

    return learn


def score(recordings: list[Recording], learn: Learn, repeats: int) -> list[object]:
    scores, right_trips = [], []
    for seed in range(repeats):
        rng, truth, answers = np.random.default_rng([seed, 1]), [], []
        for trip in recordings:
            model = learn([each for each in recordings if each is not trip], seed)
            answers.append(model(turned(trip.signals, rng)))
            truth.append(np.full(len(answers[-1]), trip.labels[0]))
            right_trips.append(np.bincount(answers[-1]).argmax() == trip.labels[0])
        scores.append(macro_f1(np.concatenate(truth), np.concatenate(answers)))
    span = f"{min(scores):.3f} to {max(scores):.3f}"
    return [np.mean(scores), span, f"{sum(right_trips)} of {len(right_trips)}"]


def main() -> None:
    options = arguments(__doc__)
    methods = {"Baseline: plain statistics and boosting": baseline}
    methods |= {title: ours(method) for method, title in TITLES.items()}
    for name in ("phyphox_imu", "phyphox4hz"):
        recordings = recordings_of(trips(options.data / "sensors" / "modes" / f"{name}.parquet"))
        show(
            f"{name}: {len(recordings)} trips",
            ["Method", "Macro-F1 of 5 s windows", "Over seeds", "Trips right"],
            [
                [title, *score(recordings, learn, options.repeats)]
                for title, learn in methods.items()
            ],
        )


if __name__ == "__main__":
    main()
