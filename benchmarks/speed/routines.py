"""How fast routines are fitted and weeks synthesized, on simulated visits."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import median_seconds, show
from benchmarks.speed.options import options_for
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


def life(days: int, places: int) -> Tables:
    """Each day: home, a place, work and another place."""
    random, rows = np.random.default_rng(0), days * 4
    day, turn = np.divmod(np.arange(rows), 4)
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
            "subject": "simulated",
            "start": hours * HOUR_US,
            "end": (hours + np.array([11.4, 1.4, 7.4, 1.4])[turn]) * HOUR_US,
            "destination": destination,
        }
    ).with_columns(pl.col("start", "end").cast(pl.Int64).cast(TIME))
    visits = visits.join(destinations.select("destination", "lon", "lat"), "destination")
    return {"visits": visits, "destinations": destinations, "trips": TRIPS.to_frame()}


def fit_tables(tables: Tables) -> object:
    """From visits to π, A and B."""
    slots = slots_of(local_pieces(tables["visits"], tables["destinations"]), Calendar())
    routine = fit(History.of(slots), Sites.of(tables["destinations"], 30), Calendar())
    return routine.pi, routine.a, routine.b


def peak_mb(work: Callable[[], object]) -> float:
    """Of numpy's arrays and Python's objects."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    options = options_for(__doc__, data=False)
    long = life(options.scaled(5 * 365), 1300)
    routine = routine_of(ROUTINE.run(RoutineParams(), long))
    jobs: dict[str, Callable[[], object]] = {
        f"Fit five years, {len(routine.model.places):,} regular places": partial(fit_tables, long),
        "The same, with all of `routine`": partial(ROUTINE.run, RoutineParams(), long),
        "1,000 Markovian weeks": partial(routine.synthesize, 1000),
        "1,000 non-Markovian weeks": partial(routine.synthesize, 1000, markovian=False),
    }
    rows = [
        [name, median_seconds(job, options.repeats), peak_mb(job)] for name, job in jobs.items()
    ]
    show("Routines (a dense A for 1,000 places is 1,344 MB)", ["", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
