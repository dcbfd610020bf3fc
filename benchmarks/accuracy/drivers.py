"""Plant another driver's trips among a subject's, and score how well style finds them."""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl

import lachesis
from benchmarks.accuracy import drivers_data as data
from benchmarks.accuracy.drivers_baselines import Baselines
from benchmarks.accuracy.drivers_data import Case, Trip, Trips
from benchmarks.harness import show
from lachesis.learning.files import ModelFile
from lachesis.telematics.drivers import fingerprints
from lachesis.telematics.drivers.roles import THRESHOLD
from lachesis.telematics.drivers.signals import unpacked
from lachesis.telematics.drivers.style import MIN_HISTORY, Rival, Style
from lachesis.telematics.drivers.trial import auc

# By method: each case, with the scores of its tests. NaN is no answer.
Results = dict[str, list[tuple[Case, np.ndarray]]]
VOTES = ("combination", "forest", "mixture")


class Scorer:
    """The product's model with its defaults, frozen after a case's history."""

    def __init__(self, model: ModelFile, styles: pl.DataFrame) -> None:
        self.background = fingerprints.background_of(model)
        trips = styles.select(pl.col("subject").cast(int), "trip").rows()
        found = unpacked(fingerprints.apply(model, styles)["fingerprint"])
        self.fingerprints: Mapping[Trip, np.ndarray] = dict(zip(trips, found, strict=True))

    def scores(self, case: Case, rival: Rival = "lifts") -> dict[str, np.ndarray]:
        trips = [trip for trip in case.history + case.tests if trip in self.fingerprints]
        style = Style(np.array([self.fingerprints[trip] for trip in trips]), self.background, rival)
        for _ in self.fingerprints.keys() & case.history:
            style.take_next()
        votes = {trips[at]: style.score(at) for at in range(style.added, len(trips))}
        table = np.array([votes.get(trip) or [np.nan] * 3 for trip in case.tests])
        return dict(zip(VOTES, table.T, strict=True))


def report(title: str, results: Results) -> None:
    """A trip with no answer is a coin toss in the AUC, and a miss in the recall."""
    rows = []
    for method, scored in results.items():
        by_pair = defaultdict(list)
        for case, scores in scored:
            by_pair[case.own, case.foreign].append(auc(scores[~case.planted], scores[case.planted]))
        aucs = [np.mean(each) for each in by_pair.values()]
        means = np.random.default_rng(0).choice(aucs, (1_000, len(aucs))).mean(axis=1)
        scores = np.concatenate([scores for _, scores in scored])
        planted, called = np.concatenate([case.planted for case, _ in scored]), scores >= THRESHOLD
        shares = (planted[called], called[planted], np.isnan(scores))
        judged = [f"{each.mean():.2f}" if len(each) else "" for each in shares]
        interval = "{:.2f}–{:.2f}".format(*np.quantile(means, [0.025, 0.975]))
        rows.append(
            (method, f"{np.mean(aucs):.3f}", interval, *([] if "baseline" in method else judged))
        )
    show(title, ["Method", "AUC", "95%", "Precision", "Recall", "Unknown"], rows)


def gathered(scored: Iterable[tuple[Case, Mapping[str, np.ndarray]]]) -> Results:
    results: Results = defaultdict(list)
    for case, by_method in scored:
        for method, scores in by_method.items():
            results[method].append((case, scores))
    return results


class Drivers:
    """Real drivers. Each pair's models are fitted on the other drivers alone."""

    def __init__(self, trips: Trips) -> None:
        self.baselines = Baselines(trips)
        self.styles = pl.concat(
            data.styles_in(data.track(str(driver), own)) for driver, own in enumerate(trips)
        )
        self.scorers: dict[object, Scorer] = {}

    def scorer(self, case: Case, choice: fingerprints.Choice = "best") -> Scorer:
        pair = frozenset([case.own, case.foreign])
        if (pair, choice) not in self.scorers:
            others = self.styles.filter(~pl.col("subject").cast(int).is_in(pair))
            self.scorers[pair, choice] = Scorer(fingerprints.fit(others, choice), self.styles)
        return self.scorers[pair, choice]

    def every_method(self, case: Case) -> dict[str, np.ndarray]:
        ours, sources = (self.scorer(case).scores(case, rival) for rival in ("lifts", "background"))
        return (
            self.baselines.scores(case)
            | ours
            | {
                "mixture against the plain background": sources["mixture"],
                "combination with that": sources["combination"],
                "combination on the network": self.scorer(case, "network").scores(case)[
                    "combination"
                ],
            }
        )


def axa(folder: Path) -> None:
    drivers = Drivers(data.real_trips(folder, "axa"))
    report("AXA", gathered((case, drivers.every_method(case)) for case in data.axa_cases(5)))
    growing = (
        (
            case,
            {
                f"{name}, {size}": scores
                for name, scores in drivers.scorer(case).scores(case).items()
            },
        )
        for size in (10, 20, 50, 100)
        for case in data.axa_cases(5, size)
    )
    report("AXA, by own trips in the history", gathered(growing))


def whole(folder: Path) -> None:
    """From fixes to `roles`. The product cuts the trips, and the model grows through the tests."""
    trips = data.real_trips(folder, "axa")

    def scores(case: Case) -> Iterator[tuple[str, np.ndarray]]:
        own = data.track("own", [trips[driver][trip] for driver, trip in case.history + case.tests])
        others = [data.track(str(n), trips[n]) for n in {0, 1, 2, 3} - {case.own, case.foreign}]
        for name, tracks in {"alone": [own], "with two others": [own, *others]}.items():
            roles = lachesis.analyze("driver", pl.concat(tracks), method="style")["roles"]
            longest_last = roles.filter(subject="own").sort(pl.col("end") - pl.col("start"))
            found = dict(longest_last.select(data.trip_number("start"), "passenger_score").rows())
            tested = range(len(case.history), len(case.history) + len(case.tests))
            yield name, np.array([found.get(trip) for trip in tested], float)

    report("AXA, as one file", gathered((case, dict(scores(case))) for case in data.axa_cases(1)))


def moosavi(folder: Path) -> None:
    """Only four drivers have enough trips for a history. All seven give lifts."""
    trips = data.real_trips(folder, "moosavi")
    drivers, cases = Drivers(trips), []
    for own, foreign in permutations(range(len(trips)), 2):
        driven = [(own, trip) for trip in range(len(trips[own]))]
        lifts = [(foreign, trip) for trip in range(len(trips[foreign]))]
        for test in driven if len(driven) > MIN_HISTORY else ():
            history = [trip for trip in driven if trip != test]
            cases.append(Case(own, foreign, history, [test, *lifts]))
    scored = (
        (case, drivers.baselines.scores(case) | drivers.scorer(case).scores(case)) for case in cases
    )
    report("Moosavi et al. Most tests are lifts, which flatters precision", gathered(scored))


def simulated(folder: Path, spreads: Iterable[float] = (1,)) -> None:
    """The shared models see 160 drivers. The other 40 are tested, and give each other lifts."""
    for spread in spreads:
        known = data.simulated_styles(160, 30, spread, seed=1)
        unseen = data.simulated_styles(40, 130, spread, seed=2)
        models = {"default": fingerprints.fit(known)}
        print(models["default"].card)
        other = "statistics" if models["default"].card["fingerprint"] == "network" else "network"
        models[other] = fingerprints.fit(known, other)
        scorers = {name: Scorer(model, unseen) for name, model in models.items()}
        random, scored = np.random.default_rng(3), []
        for own, foreign in ((own, (own + step) % 40) for own in range(40) for step in (1, 2, 3)):
            tests = data.mixed(random, own, foreign, range(100, 130), 28, 5)
            case = Case(own, foreign, data.mixed(random, own, foreign, range(100), 100, 10), tests)
            rival = {f"combination on the {other}": scorers[other].scores(case)["combination"]}
            scored.append((case, scorers["default"].scores(case) | rival))
        report(f"200 simulated drivers, spread {spread}", gathered(scored))


def sweep(folder: Path) -> None:
    simulated(folder, (2, 0.5))


def main() -> None:
    parts = {each.__name__: each for each in (axa, whole, moosavi, simulated, sweep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds sensors/drivers/")
    parser.add_argument("--only", choices=parts)
    given = parser.parse_args()
    for name in [given.only] if given.only else parts:
        parts[name](given.data)


if __name__ == "__main__":
    main()
