"""Made-up visits, for tests that start after stops have been found."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from lachesis.analyses.builtin.next_place import NEXT_PLACE, NextPlaceParams
from lachesis.analyses.builtin.routine import ROUTINE, RoutineParams
from lachesis.places.tables import TRIPS, VISITS
from lachesis.routines.history import History

HOME, WORK, GYM, SHOP, CABIN, TOKYO_HOME, TOKYO_WORK = range(1, 8)
POSITIONS = {
    **{place: (11 + place / 50, 46.0) for place in range(HOME, CABIN + 1)},
    TOKYO_HOME: (139.70, 35.68),
    TOKYO_WORK: (139.75, 35.68),
}
DESTINATIONS = pl.DataFrame(
    {"destination": place, "lon": lon, "lat": lat, "radius_m": 20.0, "visits": 9}
    for place, (lon, lat) in POSITIONS.items()
).with_columns(timezone=pl.lit("Europe/Rome"))


def visits_of(rows, subject="a", monday=date(2024, 1, 8), zone="Europe/Rome"):
    """From rows of a place, and the wall-clock hours after `monday` at which it starts and ends."""

    def instant(hours):
        midnight = datetime.combine(monday, time(), ZoneInfo(zone))
        return (midnight + timedelta(hours=hours)).astimezone(UTC)

    rows = [(subject, instant(a), instant(b), *POSITIONS[place], place) for place, a, b in rows]
    return pl.DataFrame(rows, VISITS, orient="row")


def office_life(weeks, seed=0, home=HOME, work=WORK):
    """Work from about 9 to about 17, the gym after it on Tuesdays, and a shop on most Saturdays."""
    random, rows, since = np.random.default_rng(seed), [], 0
    for day in range(7 * weeks):
        if day % 7 < 5:
            outings = [(work, 8.5, 17.4), *[(GYM, 17.7, 19.4)] * (day % 7 == 1)]
        else:
            outings = [(SHOP, 10.6, 12.4)] * (day % 7 == 5 and random.random() < 0.8)
        late = 24 * day + random.uniform(-0.25, 0.25) + (day % 7 == 5) * random.integers(4)
        if outings:
            rows.append((home, since, late + outings[0][1] - 0.2))
            rows += [(place, late + start, late + end) for place, start, end in outings]
            since = rows[-1][2] + 0.2
    return [*rows, (home, since, 168 * weeks)]


def without(rows, start, end):
    """The same visits, with nothing known between these hours."""
    pieces = [(place, a, min(b, start)) for place, a, b in rows]
    pieces += [(place, max(a, end), b) for place, a, b in rows]
    return [(place, a, b) for place, a, b in pieces if a < b]


def tables_of(*visits, trips=None):
    trips = TRIPS.to_frame() if trips is None else trips
    return {"visits": pl.concat(visits), "destinations": DESTINATIONS, "trips": trips}


def routines(*visits, trips=None, **params):
    return ROUTINE.run(RoutineParams(**params), tables_of(*visits, trips=trips))


def next_places(*visits, trips=None, **params):
    params = NextPlaceParams(**{"try_lstm": False} | params)
    return NEXT_PLACE.run(params, tables_of(*visits, trips=trips))


def history_of(destinations, slots=None):
    slots = np.arange(len(destinations)) if slots is None else np.array(slots)
    return History(np.zeros(len(slots), np.int64), slots, np.array(destinations))
