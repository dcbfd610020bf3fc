"""All that the `next-place` analysis gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl
import shapely

from lachesis.learning.supervision import report, stage
from lachesis.routines import tables
from lachesis.routines.calendar import DAY_S, Floats
from lachesis.routines.next_place import choosing, habits
from lachesis.routines.next_place.evidence import Evidence
from lachesis.routines.next_place.itinerary import Itinerary, merged_visits
from lachesis.routines.next_place.leaving import foreseen_s, keeps_time, later_error_s, stay_s
from lachesis.routines.routes import Ways, routes_of
from lachesis.routines.tables import about, stacked
from lachesis.tables.fixes import TIME
from lachesis.wording import counted

MOVES_NEEDED = 10
LSTM_LESSONS = 50
RANKED = 5
# Less than this after the last stop, fixes may only be wandering at its edge.
GONE_M = 300
OUTPUTS = {
    "predictions": tables.PREDICTIONS,
    "likely_paths": tables.LIKELY_PATHS,
    "next_place_scores": tables.RANKING_SCORES,
    "outlooks": tables.OUTLOOKS,
}

Method = Callable[[Itinerary, Evidence], Floats]


@dataclass(frozen=True)
class Case:
    """One subject, as things stand at the end of its fixes."""

    itinerary: Itinerary
    on_arrival: Evidence  # in which each held-out visit ends when it was expected to
    on_leaving: Evidence  # and when it did
    ways: Ways
    now_s: float
    has_left: bool
    timed: bool  # whether the clock tells when it leaves
    leaves_s: Floats  # early, expected and late

    @classmethod
    def of(cls, itinerary: Itinerary, trips: pl.DataFrame, routes: pl.DataFrame) -> Self:
        arrived_s, seen_s = itinerary.arrived_s[-1], itinerary.left_s[-1]
        since = trips.filter(pl.col("start").dt.epoch("us") / 1e6 >= seen_s)
        now_s = since.select(pl.max("end").dt.epoch("us") / 1e6).item() or seen_s
        has_left = since["distance_m"].sum() > GONE_M
        timed = keeps_time(itinerary)
        lengths_s = stay_s(itinerary, itinerary.moves, seen_s - arrived_s, timed=timed)
        leaves_s = np.full(3, seen_s) if has_left else arrived_s + lengths_s
        as_expected = replace(itinerary, left_s=np.append(itinerary.left_s[:-1], leaves_s[1]))
        on_arrival = Evidence.of(as_expected, foreseen_s(as_expected, timed=timed))
        on_leaving, ways = Evidence.of(as_expected, as_expected.left_s), Ways(routes)
        return cls(as_expected, on_arrival, on_leaving, ways, now_s, has_left, timed, leaves_s)


def predict(
    visits: pl.DataFrame,
    destinations: pl.DataFrame,
    trips: pl.DataFrame,
    *,
    group: bool,
    lstm: bool,
    seed: int,
) -> dict[str, pl.DataFrame]:
    itineraries = map(Itinerary.of, merged_visits(visits, destinations).partition_by("subject"))
    trips_of, routes = trips.partition_by("subject", as_dict=True), routes_of(trips)
    found, ready = [], []
    for each in sorted(
        itineraries, key=lambda each: (each.arrived_s[0], *each.points[0], each.moves)
    ):
        if each.moves < MOVES_NEEDED:
            found.append({"outlooks": _too_little(each)})
        else:
            ready.append(each)

    groups = [ready] if group and ready else [[each] for each in ready]
    for done, members in enumerate(groups):
        with stage(done / len(groups), (done + 1) / len(groups)):
            report(0, "Ranking next places")
            cases = [
                Case.of(
                    each,
                    trips_of.get((each.subject,), trips.clear()),
                    routes.filter(subject=each.subject),
                )
                for each in members
            ]
            methods = _methods(cases, lstm, seed)
        found += [_answers(case, methods, destinations) for case in cases]
    return {
        name: stacked(schema, [one[name] for one in found if name in one]).sort(
            "subject", maintain_order=True
        )
        for name, schema in OUTPUTS.items()
    }


def _methods(cases: Sequence[Case], lstm: bool, seed: int) -> dict[str, Method]:
    """Having learned from the earlier moves of all these."""
    lessons = [(case.on_leaving, case.itinerary.earlier) for case in cases]
    weights = habits.learn_habits(lessons)
    methods: dict[str, Method] = {
        choosing.MOST_VISITED: lambda _, evidence: habits.most_visited(evidence),
        choosing.MARKOV: lambda _, evidence: habits.markov(evidence),
        choosing.HABITS: lambda _, evidence: habits.by_habit(evidence, weights),
    }
    if lstm and sum(len(evidence.lessons(until)) for evidence, until in lessons) >= LSTM_LESSONS:
        from lachesis.routines.next_place.network import by_lstm, learn_network

        group = [(case.itinerary, case.on_leaving) for case in cases]
        methods[choosing.LSTM] = partial(by_lstm, learn_network(group, weights, seed))
    return methods


def _answers(
    case: Case, methods: dict[str, Method], destinations: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    itinerary, later = case.itinerary, slice(case.itinerary.earlier, None)
    on_arrival, on_leaving = (
        choosing.Trial.of(
            {name: method(itinerary, evidence)[later] for name, method in methods.items()},
            evidence.answer[later],
        )
        for evidence in (case.on_arrival, case.on_leaving)
    )
    trial = on_leaving if case.has_left else on_arrival
    chances = (1 - trial.new_place_share) * trial.chances[choosing.COMBINED][-1]
    predictions = _predictions(case, chances, destinations)
    outlook = {
        "moves": itinerary.moves,
        "moves_needed": 0,
        "new_place_share": trial.new_place_share,
        "leaving_error_s": later_error_s(itinerary, timed=case.timed),
        "plain_leaving_error_s": later_error_s(itinerary, timed=False),
        "note": f"Ranked by {' + '.join(trial.used)}.",
    }
    found = {
        "predictions": predictions,
        "likely_paths": _paths(predictions, case.ways, destinations),
        "next_place_scores": choosing.scores(on_arrival, on_leaving, trial.used),
        "outlooks": pl.DataFrame([outlook]),
    }
    return {name: about(itinerary.subject, table) for name, table in found.items()}


def _predictions(case: Case, chances: Floats, destinations: pl.DataFrame) -> pl.DataFrame:
    itinerary = case.itinerary
    best = choosing.ranked(chances)[: min(RANKED, case.on_leaving.possible[-1].sum())]
    early, expected, late = map(_time, case.leaves_s)
    return (
        pl.DataFrame(
            {
                "rank": np.arange(len(best)) + 1,
                "destination": itinerary.destinations[case.on_leaving.candidates[-1, best]],
                "probability": chances[best],
            }
        )
        .join(
            destinations.select("destination", "lon", "lat"), "destination", maintain_order="left"
        )
        .with_columns(
            time=_time(case.now_s),
            origin=itinerary.destinations[itinerary.place[-1]],
            has_left=case.has_left,
            leaves_at=expected,
            leaves_from=early,
            leaves_until=late,
        )
    )


def _time(seconds: float) -> pl.Expr:
    return pl.lit(round(seconds) * 1_000_000).cast(TIME)


def _paths(predictions: pl.DataFrame, ways: Ways, destinations: pl.DataFrame) -> pl.DataFrame:
    origin = predictions["origin"][0]
    start = destinations.filter(destination=origin).select("lon", "lat").row(0)
    return pl.DataFrame(
        place
        | {
            "probability": place["probability"] * way.share,
            "duration_s": way.duration_s,
            "recorded": way.recorded,
            "geometry": shapely.to_wkb(shapely.linestrings(way.line)),
        }
        for place in predictions.iter_rows(named=True)
        for way in ways.between(origin, place["destination"], start, (place["lon"], place["lat"]))
    )


def _too_little(itinerary: Itinerary) -> pl.DataFrame:
    moves, needed = itinerary.moves, MOVES_NEEDED - itinerary.moves
    note = f"Ranking takes {MOVES_NEEDED} moves between places, so {needed} more"
    if moves:
        days = (itinerary.left_s[-1] - itinerary.arrived_s[0]) / DAY_S * needed / moves
        note += f": about {counted(max(math.ceil(days), 1), 'day')} at this pace"
    row = {"subject": itinerary.subject, "moves": moves, "moves_needed": needed, "note": f"{note}."}
    return pl.DataFrame([dict.fromkeys(tables.OUTLOOKS) | row])
