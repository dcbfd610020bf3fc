"""One table of each shape, with the values that writers tend to get wrong."""

from datetime import UTC, datetime, timedelta

import polars as pl
import shapely

from lachesis.analyses.declaration import Kind
from lachesis.io.export import FORMATS, write
from lachesis.tables.fixes import OPTIONAL, REQUIRED

NOON = datetime(2024, 3, 31, 12, tzinfo=UTC)
TIMES = [NOON + timedelta(seconds=seconds) for seconds in (0, 60.25, 120, 0, 3600)]
AWKWARD = "Åsa <\"&'>, 熊"

FIXES = pl.DataFrame(
    {
        "subject": ["=1+1"] * 3 + [AWKWARD] * 2,
        "time": TIMES,
        "lon": [179.99999, -179.5, 0.0000001, -70.123456789012, 11.0],
        "lat": [-17.0, -17.25, 51.5, 89.9, 46.0],
        "device": ["007", "007", None, "b", "b"],
        "altitude_m": [-3.5, None, 12.0, 0.0, 1500.0],
        "speed_mps": [0.0, 1.5, None, 2.0, 3.0],
        "satellites": [7, None, 4, 5, 6],
        "flag": [None, "spike", None, None, "by_hand"],
        "note": ["@home", None, "two\nlines", "<r><t>x</t></r>", "{=A1}"],
    },
    schema_overrides={
        name: (REQUIRED | OPTIONAL)[name]
        for name in ("subject", "time", "device", "satellites", "flag")
    },
)
STAYS = pl.DataFrame(
    {
        "subject": ["a", AWKWARD],
        "start": TIMES[:2],
        "end": TIMES[1:3],
        "lon": [11.0, -179.5],
        "lat": [46.0, -17.0],
        "fixes": [3, 40],
        "open": [True, False],
    }
)
DESTINATIONS = pl.DataFrame({"destination": [1, 2], "lon": [11.0, 12.0], "lat": [46.0, 47.0]})
LINES = [shapely.LineString([(11, 46), (11.5, 46.25)]), shapely.LineString([(179, 0), (181, 2)])]
TRIPS = STAYS.drop("lon", "lat").with_columns(geometry=pl.Series([line.wkb for line in LINES]))

TABLES = {
    Kind.FIXES: FIXES,
    Kind.STAYS: STAYS,
    Kind.DESTINATIONS: DESTINATIONS,
    Kind.POINTS: DESTINATIONS.drop("destination"),
    Kind.TRIPS: TRIPS,
    Kind.LINES: TRIPS.select("geometry"),
    Kind.TABLE: STAYS.drop("lon", "lat"),
}


def export(folder, table, kind, format):
    """Write in ragged batches, with empty ones among them and a subject split across two."""
    path = folder / f"out{FORMATS[format].suffix}"
    write(iter([table[:0], table[:1], table[:0], table[1:]]), kind, format, path, name="out")
    return path
