"""A routine's tables, as rows for people to read."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from lachesis.routines.model import Routine

LEAST_LISTED = 0.005


def whereabouts(routine: Routine, least: float = LEAST_LISTED) -> pl.DataFrame:
    """π through the week, the likeliest place first."""
    slot, state = np.nonzero(routine.pi >= least)
    return (
        pl.DataFrame(
            {
                **routine.calendar.spelled(slot),
                "slot_of_week": slot,
                "destination": routine.destinations(state),
                "lon": np.append(np.nan, routine.places.lon)[state],
                "lat": np.append(np.nan, routine.places.lat)[state],
                "probability": routine.pi[slot, state],
            }
        )
        .fill_nan(None)
        .sort("slot_of_week", -pl.col("probability"), maintain_order=True)
    )


def counted_transitions(routine: Routine) -> pl.DataFrame:
    """The entries of A that were observed, each at the first slot of the week in its interval."""
    a = routine.a
    counted = csr_array((a.counted, a.ends_at, a.starts), routine.moves.shape).tocoo()
    (interval, origin), end = np.divmod(counted.row, counted.shape[1]), counted.col
    slot = np.unique(a.interval, return_index=True)[1][interval]
    rest = a.stay[slot, origin] * (origin == end) + a.jump[slot, origin] * a.landing[slot, end]
    return pl.DataFrame(
        {
            **routine.calendar.spelled(slot),
            "origin": routine.destinations(origin),
            "destination": routine.destinations(end),
            "probability": counted.data + rest,
        }
    )
