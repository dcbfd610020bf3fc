"""Score every stop detector on simulated tracks, from a generator fitted to a real bear."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import ks_2samp

import lachesis
from benchmarks.harness import show
from lachesis.simulate.animals.fitting import fit
from lachesis.simulate.animals.generator import Simulation, simulate
from lachesis.simulate.animals.model import MovementModel
from lachesis.simulate.animals.settings import Settings
from lachesis.simulate.animals.steps import Steps
from lachesis.simulate.animals.tables import BASELINE
from lachesis.stops.scoring import Thresholds, Trial, detectors

BEAR = "wildlife/collars/bear_colorado_2005.csv.gz"
DAYS, NOISE_M = 30, 5
DENSE_S, SPARSE_S = 300, 3_600
TUNING_SEEDS, TEST_SEEDS = range(5), range(100, 130)
# Minutes between fixes, and metres of GPS error.
SWEEP = [(1, 5), (15, 5), (30, 5), (120, 5), (240, 5), (5, 20), (5, 50), (60, 20), (60, 50)]


@dataclass(frozen=True)
class Outcome:
    thresholds: Thresholds
    scores: np.ndarray  # for each test seed: stop, move and overall accuracy


def evaluate(model: MovementModel, interval_s: int, noise_m: float) -> dict[str, Outcome]:
    def track(seed: int) -> Simulation:
        collar = {"interval_s": interval_s, "noise_m": noise_m, "days": DAYS}
        return simulate(model, Settings(subjects=1, seed=seed, name=f"seed {seed}", **collar))

    # Each seed has sites of its own. A degree apart, no track meets another's.
    practice = [_shifted(track(seed), seed) for seed in TUNING_SEEDS]
    pooled = Simulation(
        pl.concat(each.fixes for each in practice), pl.concat(each.sites for each in practice)
    )
    tuned = [Trial(pooled.fixes).tune(each, interval_s) for each in detectors(pooled.pois)]
    tests = [(Trial(each.fixes), detectors(each.pois)) for each in map(track, TEST_SEEDS)]

    outcomes = {BASELINE: Outcome({}, np.array([trial.baseline() for trial, _ in tests]))}
    for number, best in enumerate(tuned):
        for setting, thresholds in (("default", {}), ("tuned", best)):
            scores = [trial.score(rivals[number], thresholds) for trial, rivals in tests]
            name = tests[0][1][number].name
            outcomes[f"{name}, {setting}"] = Outcome(thresholds, np.array(scores))
    return outcomes


def _shifted(simulation: Simulation, degrees: int) -> Simulation:
    east = pl.col("lon") + degrees
    return Simulation(simulation.fixes.with_columns(east), simulation.sites.with_columns(east))


def detailed(outcomes: dict[str, Outcome]) -> Iterator[tuple[object, ...]]:
    for name, outcome in outcomes.items():
        means = (f"{mean:.1%}" for mean in outcome.scores.mean(axis=0))
        thresholds = " ".join(f"{key}={value:g}" for key, value in outcome.thresholds.items())
        yield name, *means, _interval(outcome.scores[:, 2]), thresholds
    for setting in ("default", "tuned"):
        ddb, db = (outcomes[f"{each}-SMoT, {setting}"].scores[:, 2] for each in ("DDB", "DB"))
        lead, wins = ddb - db, f"ahead on {(ddb > db).sum()} of {len(db)} seeds"
        yield f"DDB − DB, {setting}", "", "", f"{lead.mean():+.2%}", _interval(lead), wins


def _interval(values: np.ndarray) -> str:
    means = np.random.default_rng(0).choice(values, (2_000, len(values))).mean(axis=1)
    return "{:.1%} to {:.1%}".format(*np.quantile(means, [0.025, 0.975]))


def swept(model: MovementModel) -> Iterator[tuple[object, ...]]:
    for minutes, noise_m in SWEEP:
        base, *rest = (
            f"{100 * outcome.scores[:, 2].mean():.0f}"
            for outcome in evaluate(model, 60 * minutes, noise_m).values()
        )
        yield minutes, noise_m, base, *map(" / ".join, zip(rest[::2], rest[1::2], strict=True))


def likeness(bear: pl.DataFrame, model: MovementModel) -> Iterator[tuple[object, ...]]:
    """With no error added, since the fitted steps hold the collar's own."""
    asked = Settings(subjects=1, days=DAYS * len(TEST_SEEDS), noise_m=0, seed=TEST_SEEDS[0])
    tracks = bear, simulate(model, asked).fixes
    steps = [Steps.of(each, model.interval_s, model.interval_s) for each in tracks]
    for measure in ("lengths_m", "turns_deg"):
        real, made = (
            values[np.isfinite(values)] for values in (getattr(s, measure) for s in steps)
        )
        distance = f"{ks_2samp(real, made).statistic:.3f}"
        for whose, values, apart in (("real", real, ""), ("generated", made, distance)):
            yield measure, whose, *np.quantile(values, [0.1, 0.25, 0.5, 0.75, 0.9]).round(), apart


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds wildlife/")
    recorded = lachesis.read(parser.parse_args().data / BEAR, timezone="UTC", extras=False)
    bear = lachesis.analyze("cleaning", recorded)["fixes"]
    model = fit(bear)
    header = ["Measure", "Whose", "10%", "25%", "50%", "75%", "90%", "Kolmogorov–Smirnov"]
    show("Steps and turns", header, likeness(bear, model))
    header = ["Detector", "Stop", "Move", "Overall", "95% interval", "Thresholds"]
    for title, interval_s in (("Dense", DENSE_S), ("Sparse", SPARSE_S)):
        outcomes = evaluate(model, interval_s, NOISE_M)
        show(f"{title}: a fix every {interval_s // 60} minutes", header, detailed(outcomes))
    header = ["Minutes", "Error, m", BASELINE, "Stays", "DDB", "DB", "CB", "IB"]
    show("Overall accuracy, %: default / tuned", header, swept(model))


if __name__ == "__main__":
    main()
