"""Where at this hour, synthesized weeks and the next place, on GeoLife, beside their baselines.

Stays are 200 m and 20 minutes, and each person has their own places, at most 500 m across. Each
person's first 70% of slots, or of moves, is learned from, and the rest is scored.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

import lachesis
from benchmarks.harness import arguments, show
from lachesis.analyses.builtin.next_place import NEXT_PLACE, NextPlaceParams
from lachesis.analyses.builtin.routine import ROUTINE, RoutineParams
from lachesis.analyses.declaration import Tables
from lachesis.routines.calendar import Calendar, Integers
from lachesis.routines.history import History, local_pieces, slots_of
from lachesis.routines.model import Routine, fit
from lachesis.routines.next_place.itinerary import LATER_SHARE
from lachesis.routines.scorecard import split
from lachesis.routines.sites import Sites

PROTOCOL: dict[str, Any] = {
    "roaming_m": 200,
    "min_duration_s": 1200,
    "scale_m": 250,
    "shared_destinations": False,
}
PEOPLE = ["020", "062", "112", "128"]
PSEUDO_COUNTS = np.geomspace(1e-4, 10, 21)
RESAMPLES = 2000


def plain_hits(earlier: History, later: History, intervals: int) -> Integers:
    """Whether each interval's most counted place was right. Overall counts settle ties."""
    ids, which = np.unique(earlier.destination, return_inverse=True)
    counts = np.zeros((intervals, len(ids)))
    np.add.at(counts, (earlier.slot % intervals, which), 1)
    best = (counts + counts.sum(axis=0) / (len(earlier) + 1)).argmax(axis=1)
    return ids[best][later.slot % intervals] == later.destination


def plain_log_likelihood(routine: Routine, earlier: History, later: History) -> float:
    """Over the routine's states, with whichever pseudo-count turns out best on the later slots."""
    per_week, counts = routine.calendar.per_week, np.zeros_like(routine.pi)
    np.add.at(counts, (earlier.slot % per_week, routine.states(earlier.destination)), 1)
    cells = later.slot % per_week, routine.states(later.destination)
    tables = (
        (counts + each) / (counts + each).sum(axis=1, keepdims=True) for each in PSEUDO_COUNTS
    )
    return max(np.log(table[cells]).mean() for table in tables)


def hits(routine: Routine, later: History) -> Integers:
    named = routine.destinations(routine.likeliest(later.slot))
    return (named == pl.Series(later.destination)).fill_null(False).to_numpy()


def interval(gains: np.ndarray, sizes: np.ndarray) -> str:
    """95% of the mean gain, from resampling whole blocks."""
    drawn = np.random.default_rng(0).integers(len(gains), size=(RESAMPLES, len(gains)))
    low, high = np.percentile(gains[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [2.5, 97.5])
    return f"{low:+.3f} to {high:+.3f}"


def where_at_this_hour(found: Tables) -> None:
    calendar, half_life_s = Calendar(), RoutineParams().half_life_s
    sites = Sites.of(found["destinations"], error_m=10)
    slots = slots_of(local_pieces(found["visits"], found["destinations"]), calendar)
    rows, intervals = [], []
    for person in PEOPLE:
        history = History.of(slots.filter(subject=person))
        earlier, later = split(history)
        frozen, day = fit(earlier, sites, calendar, half_life_s), later.slot // calendar.per_day
        refitted = [
            hits(
                fit(
                    history[history.slot < later.slot[day == each][0]], sites, calendar, half_life_s
                ),
                later[day == each],
            )
            for each in np.unique(day)
        ]
        ours, plain = hits(frozen, later), [plain_hits(earlier, later, n) for n in (1, 168, 24)]
        cells = later.slot % calendar.per_week, frozen.states(later.destination)
        rows.append(
            [
                *(each.mean() for each in (*plain, ours, np.concatenate(refitted))),
                plain_log_likelihood(frozen, earlier, later),
                np.log(frozen.pi[cells]).mean(),
            ]
        )
        block = np.unique(day, return_inverse=True)[1]
        intervals.append(interval(np.bincount(block, 1.0 * ours - plain[0]), np.bincount(block)))
    table = zip([*PEOPLE, "mean"], [*rows, np.mean(rows, axis=0)], [*intervals, ""], strict=True)
    show(
        "Where at this hour: accuracy, then log-likelihood",
        [
            "",
            "most visited",
            "π 168",
            "π 24",
            "frozen",
            "daily refit",
            "π 168",
            "frozen",
            "frozen − most visited",
        ],
        ([name, *(f"{value:.3f}" for value in row), gain] for name, row, gain in table),
    )


def synthesized_weeks(found: Tables) -> None:
    realism = ROUTINE.run(RoutineParams(), found)["realism"].filter(pl.col("subject").is_in(PEOPLE))
    means = realism.drop("subject").group_by("source", maintain_order=True).mean()
    show("Synthesized weeks beside held-out ones, mean of four people", means.columns, means.rows())


def online_markov(places: list[int]) -> Iterator[tuple[bool, bool]]:
    """Top-1 and top-5 on the later moves. It never names the present place; visits settle ties."""
    visits: Counter[int] = Counter()
    moves: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for number, (here, there) in enumerate(pairwise(places)):
        visits[here] += 1
        if number >= int((len(places) - 1) * (1 - LATER_SHARE)):
            others = (place for place in visits if place != here)
            ranked = sorted(others, key=lambda place: (-moves[here][place], -visits[place]))
            yield there in ranked[:1], there in ranked[:5]
        moves[here][there] += 1


def next_place(found: Tables, settings: str) -> None:
    own, group = (
        NEXT_PLACE.run(NextPlaceParams(as_group=pooled), found) for pooled in (False, True)
    )
    visits = found["visits"].sort("subject", "start")
    merged = visits.filter(pl.struct("subject", "destination").rle_id().is_first_distinct())
    baseline = pl.DataFrame(
        {"subject": person, "method": "online Markov (baseline)", "moves": len(right)}
        | dict(zip(["top_1", "top_5"], np.mean(right, axis=0), strict=True))
        for person in own["next_place_scores"]["subject"].unique(maintain_order=True)
        for right in [list(online_markov(merged.filter(subject=person)["destination"].to_list()))]
    )
    shared = group["next_place_scores"].filter(method="combined")
    ours = pl.concat([own["next_place_scores"], shared.with_columns(method=pl.lit("as a group"))])
    asked = (
        ours.select(
            "subject",
            pl.col("method") + f", {moment}",
            "moves",
            top_1=f"top_1{suffix}",
            top_5=f"top_5{suffix}",
        )
        for moment, suffix in (("on arrival", ""), ("on leaving", "_on_leaving"))
    )
    scores = pl.concat([baseline, *asked]).join(
        baseline.select("subject", markov="top_1"), "subject", maintain_order="left"
    )
    show(
        f"Next place, {settings}",
        [
            "method",
            "people",
            "moves",
            "top-1",
            "top-5",
            "top-1 by person",
            "over baseline",
            "95%, by person",
        ],
        (
            [
                method,
                rows.height,
                moves.sum(),
                *(f"{np.average(rows[top], weights=moves):.3f}" for top in ("top_1", "top_5")),
                f"{rows['top_1'].to_numpy().mean():.3f}",
                f"{gains.sum() / moves.sum():+.3f}",
                interval(gains, moves),
            ]
            for (method,), rows in scores.group_by("method", maintain_order=True)
            for moves in [rows["moves"].to_numpy()]
            for gains in [(rows["top_1"] - rows["markov"]).to_numpy() * moves]
        ),
    )
    errors = own["outlooks"].select(pl.median("leaving_error_s", "plain_leaving_error_s") / 60)
    show(
        "Time of leaving: median error in minutes",
        ["ours", "the place's median stay"],
        errors.rows(),
    )


def main() -> None:
    fixes = lachesis.read(arguments(__doc__).data / "geolife.zip", extras=False)
    found = lachesis.analyze("trips", fixes, **PROTOCOL)
    where_at_this_hour(found)
    synthesized_weeks(found)
    next_place(found, "by the protocol")
    next_place(lachesis.analyze("trips", fixes), "with the default stays and destinations")


if __name__ == "__main__":
    main()
