"""How fast routines are fitted and weeks synthesized, on simulated visits. It reads no data."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import arguments, median_seconds, show
from lachesis.analyses.builtin.next_place import NEXT_PLACE, NextPlaceParams
from lachesis.analyses.builtin.routine import ROUTINE, RoutineParams
from lachesis.analyses.declaration import Tables
from lachesis.places.clock import HOUR_US
from lachesis.places.tables import TRIPS
from lachesis.routines.calendar import Calendar
from lachesis.routines.history import History, local_pieces, slots_of
from lachesis.routines.model import fit
from lachesis.routines.questions import routine_of
from lachesis.routines.sites import Sites
from lachesis.tables.fixes import TIME

FIRST_HOUR = 438_000  # late in 2019


def lives(subjects: int, days: int, places: int) -> Tables:
    """Each day: home, a place, work and another place."""
    random, rows = np.random.default_rng(0), subjects * days * 4
    day, turn = np.divmod(np.arange(rows) % (days * 4), 4)
    hours = FIRST_HOUR + 24 * day + np.array([0, 12, 14, 22])[turn] + random.random(rows) / 2
    destination = np.where(turn % 2, random.integers(2, places, size=rows), turn // 2)
    destinations = pl.DataFrame(
        {
            "destination": np.arange(places),
            "lon": random.uniform(11, 11.2, places),
            "lat": random.uniform(46, 46.2, places),
            "radius_m": 50.0,
            "visits": np.bincount(destination, minlength=places),
            "timezone": "Europe/Rome",
        }
    )
    visits = pl.DataFrame(
        {
            "subject": (np.arange(rows) // (days * 4)).astype(str),
            "start": hours * HOUR_US,
            "end": (hours + np.array([11.4, 1.4, 7.4, 1.4])[turn]) * HOUR_US,
            "destination": destination,
        }
    ).with_columns(pl.col("start", "end").cast(pl.Int64).cast(TIME))
    visits = visits.join(destinations.select("destination", "lon", "lat"), "destination")
    return {"visits": visits, "destinations": destinations, "trips": TRIPS.to_frame()}


def fit_tables(life: Tables) -> object:
    """From visits to π, A and B."""
    slots = slots_of(local_pieces(life["visits"], life["destinations"]), Calendar())
    routine = fit(History.of(slots), Sites.of(life["destinations"], 30), Calendar())
    return routine.pi, routine.a, routine.b


def peak_mb(work: Callable[[], object]) -> float:
    """Of numpy's arrays and Python's objects."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    repeats = arguments(__doc__).repeats
    long, many = lives(1, 5 * 365, 1300), lives(20, 182, 50)
    routine = routine_of(ROUTINE.run(RoutineParams(), long))
    jobs: dict[str, Callable[[], object]] = {
        f"Fit five years, {len(routine.model.places):,} regular places": partial(fit_tables, long),
        "The same, with all of `routine`": partial(ROUTINE.run, RoutineParams(), long),
        "1,000 Markovian weeks": partial(routine.synthesize, 1000),
        "1,000 non-Markovian weeks": partial(routine.synthesize, 1000, markovian=False),
        "`routine`, 20 subjects × 26 weeks": partial(ROUTINE.run, RoutineParams(), many),
    }
    rows = [[name, median_seconds(job, repeats), peak_mb(job)] for name, job in jobs.items()]
    seconds = median_seconds(partial(NEXT_PLACE.run, NextPlaceParams(), many), 1)
    rows.append(["`next-place`, 20 subjects × 26 weeks", seconds, ""])
    show("Routines (a dense A for 1,000 places is 1,344 MB)", ["", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
