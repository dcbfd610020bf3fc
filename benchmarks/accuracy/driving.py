"""Alignment and events, on real recordings and on simulated drives.

    python -m benchmarks.accuracy.driving DATA_DIR

DATA_DIR holds `sensors/alignment` and `sensors/events`.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.transform import Rotation

import lachesis
from benchmarks.accuracy.driving_data import SPIN, as_samples, bmw, ferreira, rotated
from benchmarks.harness import arguments, show
from lachesis.simulate.drives import EVENTS, START, Phone, Style, simulate_drive
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.labels import LABELS
from lachesis.telematics.motion.finding import find_motion
from lachesis.telematics.motion.tables import AXES
from lachesis.telematics.series import by_subject, runs, seconds_of, smoothed, times_of

ROTATIONS = 20
BASELINE_MPS2 = 2.5
# Seconds of each real trip that were looked at for the first design. The rest were set aside.
BMW_SEEN_S = 171
FERREIRA_SEEN_S = {"f20": [(0, 130), (400, 480)], "f21": [(0, 330), (410, 530)]}
NO_FIXES = REQUIRED.to_frame()


def paired(motion: pl.DataFrame, car: pl.DataFrame, from_s: float = 0) -> np.ndarray:
    """Axes by ours and the car's by time, after smoothing over a second."""
    first, last = seconds_of(motion["time"])[[0, -1]]
    grid = np.arange(first + from_s, last, 0.1)

    def signal(table: pl.DataFrame, name: str) -> np.ndarray:
        return smoothed(np.interp(grid, seconds_of(table["time"]), table[name].to_numpy()), 1)

    return np.array([[signal(motion, axis), signal(car, axis)] for axis in AXES if axis in car])


def correlations(motion: pl.DataFrame, car: pl.DataFrame, from_s: float = 0) -> list[float]:
    return [np.corrcoef(pair)[0, 1] for pair in paired(motion, car, from_s)]


def alignment_intervals(data: Path) -> Iterator[list[object]]:
    """The 95% interval of each axis, from resampling blocks of 20 s."""
    fixes, samples, car = bmw(data)
    random = np.random.default_rng(0)
    for axis, pair in zip(AXES, paired(find_motion(fixes, samples)["motion"], car), strict=True):
        blocks = pair[:, : pair.shape[1] // 200 * 200].reshape(2, -1, 200)
        draws = random.integers(blocks.shape[1], size=(1_000, blocks.shape[1]))
        scores = [np.corrcoef(blocks[:, draw].reshape(2, -1))[0, 1] for draw in draws]
        yield [axis, *np.quantile(scores, [0.025, 0.975]).round(2)]


def highway(data: Path) -> Iterator[list[object]]:
    """A minute with no turn and no GPS, against the change in the car's own speed."""
    table = pl.read_parquet(data / "sensors/alignment/comma2k19.parquet")
    samples = rotated(as_samples(table, pl.lit("comma")), Rotation.random(rng=0))
    car = samples.select("time", longitudinal=np.gradient(table["can_speed"], table["t"]))
    for name, speed in ("With its speed", table["can_speed"]), ("Without", samples["speed_mps"]):
        motion = find_motion(NO_FIXES, samples.with_columns(speed_mps=speed))["motion"]
        yield [name, *correlations(motion, car), motion["confidence"].mean()]


def without_gyroscope(samples: pl.DataFrame) -> pl.DataFrame:
    return samples.with_columns(pl.lit(None, pl.Float32).alias(name) for name in SPIN)


def alignment(data: Path) -> Iterator[list[object]]:
    fixes, samples, car = bmw(data)
    angles = Rotation.random(ROTATIONS, rng=0)
    turned = [rotated(samples, angle) for angle in angles]
    half = samples.height // 2
    moved = [pl.concat([turned[n - 1][:half], turned[n][half:]]) for n in range(ROTATIONS)]
    blind = [without_gyroscope(each) for each in turned]
    for name, gps, phones, method in (
        ("Sensors and GPS", fixes, turned, "tracked"),
        ("Phone moved halfway", fixes, moved, "tracked"),
        ("No GPS", NO_FIXES, turned, "tracked"),
        ("No gyroscope", fixes, blind, "tracked"),
        ("Accelerometer alone", NO_FIXES, blind, "tracked"),
        ("GPS alone", fixes, [samples.clear()], "tracked"),
        ("Fused, the source's method", fixes, turned, "fused"),
    ):
        motions = [find_motion(gps, phone, method)["motion"] for phone in phones]
        worst = [
            np.min([correlations(motion, car, from_s) for motion in motions], axis=0)
            for from_s in (0, BMW_SEEN_S)
        ]
        yield [name, *np.concatenate(worst).round(3)]


def met(spans: pl.DataFrame, others: pl.DataFrame, same_kind: bool) -> pl.Series:
    """Whether each of the labels or alarms overlaps one of the others."""
    pairs = spans.with_row_index().join(others, ["subject", "value"] if same_kind else "subject")
    touching = (pl.col("start") <= pl.col("end_right")) & (pl.col("end") >= pl.col("start_right"))
    return pl.Series(np.isin(np.arange(spans.height), pairs.filter(touching)["index"]))


def found_by_us(fixes: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    events = lachesis.analyze("events", fixes, inputs={"sensors": samples})["events"]
    return events.select("subject", "start", "end", value="event")


def found_by_threshold(samples: pl.DataFrame) -> pl.DataFrame:
    """Level acceleration, smoothed over a second. It cannot name what it finds."""
    rows = []
    for subject, trip in by_subject(samples).items():
        seconds, level = seconds_of(trip["time"]), smoothed(trip["ax", "ay"].to_numpy(), 1, 25)
        for run in runs(np.hypot(*level.T) > BASELINE_MPS2, bridge=25):
            rows.append((subject, *times_of(seconds[run][[0, -1]]), None))
    return pl.DataFrame(rows, LABELS, orient="row")


def set_aside(spans: pl.DataFrame) -> pl.DataFrame:
    at_s = (pl.col("start") - START).dt.total_seconds()
    return spans.remove(
        pl.any_horizontal(
            (pl.col("subject") == trip) & at_s.is_between(*seen)
            for trip, stretches in FERREIRA_SEEN_S.items()
            for seen in stretches
        )
    )


def real_events(data: Path) -> Iterator[list[object]]:
    samples, labels = ferreira(data)
    wanted = labels.filter(pl.col("value") != "none")
    ours = found_by_us(NO_FIXES, rotated(samples, Rotation.random(rng=0)))
    for name, alarms in ("Rules", ours), ("2.5 m/s²", found_by_threshold(samples)):
        strays = alarms.filter(~met(alarms, labels, False))
        for part, chosen in ("all", pl.DataFrame.clone), ("set aside", set_aside):
            kinds = (
                chosen(wanted.filter(pl.col("value").str.ends_with(kind)))
                for kind in ("turn", "brake", "acceleration")
            )
            counts = (f"{met(each, alarms, False).sum()} of {each.height}" for each in kinds)
            named = met(chosen(wanted), alarms, True).sum() if name == "Rules" else ""
            yield [name, part, *counts, named, chosen(strays).height]


def simulated(drives: int = 20) -> Iterator[list[object]]:
    for name, phone, with_gps in (
        ("Firm mount", Phone(), True),
        ("Noise × 3", Phone(noise=3), True),
        ("Noise × 8", Phone(noise=8), True),
        ("No GPS", Phone(), False),
        ("Accelerometer alone", Phone(gyroscope=False), False),
        ("GPS alone", None, True),
    ):
        random = np.random.default_rng(1)
        trips = [
            simulate_drive(
                f"{number:02}", style=Style.draw(random), phone=phone, events=EVENTS, seed=random
            )
            for number in range(drives)
        ]
        fixes = pl.concat(trip.fixes for trip in trips) if with_gps else NO_FIXES
        alarms = found_by_us(fixes, pl.concat(trip.sensors for trip in trips))
        truth = pl.concat(trip.events for trip in trips)
        kinds = (
            truth.filter(pl.col("value").str.contains(kind))
            for kind in ("turn|brake|acceleration", "phone", "crash")
        )
        counts = (f"{met(each, alarms, True).sum()} of {each.height}" for each in kinds)
        yield [name, *counts, (~met(alarms, truth, False)).sum()]


def car_signals(data: Path) -> list[tuple[object, ...]]:
    fixes, samples, car = bmw(data)
    recorded = {
        f"car_{axis}": np.interp(seconds_of(samples["time"]), seconds_of(car["time"]), car[axis])
        for axis in AXES
    }
    samples = rotated(samples.with_columns(**recorded), Rotation.random(rng=0))
    return lachesis.analyze("car-signals", fixes, inputs={"sensors": samples})[
        "car_scorecard"
    ].rows()


def learned_events(data: Path) -> list[tuple[object, ...]]:
    samples, labels = ferreira(data)
    inputs = {"sensors": samples, "event_labels": labels}
    return lachesis.analyze("events", NO_FIXES, inputs=inputs)["event_scorecard"].rows()


def main() -> None:
    data = arguments(__doc__).data
    axes = ["Longitudinal", "Lateral"]
    show(
        f"Correlation with the car's signals: the worst of {ROTATIONS} rotations",
        ["", *axes, *(f"{axis}, second half" for axis in axes)],
        alignment(data),
    )
    show("Its 95% interval", ["", "From", "To"], alignment_intervals(data))
    show("Another car", ["", "Longitudinal", "Confidence"], highway(data))
    show(
        "Events labelled from video",
        ["", "Part", "Turns", "Brakes", "Accelerations", "Named rightly", "Strays"],
        real_events(data),
    )
    show("Simulated events", ["", "Manoeuvres", "Handling", "Crashes", "Strays"], simulated())
    show(
        "Events learned from the labels, on time left out",
        ["", "Event", "Marks", "Precision", "Recall", "F1"],
        learned_events(data),
    )
    show("The car's signals, on time left out", ["", *axes, "Error", "Used"], car_signals(data))


if __name__ == "__main__":
    main()
