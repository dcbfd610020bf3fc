"""The clock on which a figure shows times."""

import numpy as np
import polars as pl
import shapely

from lachesis.errors import InputError
from lachesis.io.rows.zones import zone_named
from lachesis.places.clock import offsets_us, zones_at

SAMPLES = 99


def zone_for(table: pl.DataFrame, timezone: str | None) -> str:
    """The zone that is asked for, or else that of most rows, or UTC if they have no place."""
    if timezone:
        try:
            return zone_named(timezone)
        except ValueError as error:
            raise InputError(str(error)) from None
    sample = table.gather_every(table.height // SAMPLES + 1)
    if table.schema.get("geometry") == pl.Binary:
        starts = shapely.get_point(shapely.from_wkb(sample["geometry"].to_numpy()), 0)
        positions = shapely.get_coordinates(starts)
    elif {"lon", "lat"} <= set(table.columns):
        positions = sample.select("lon", "lat").drop_nulls().to_numpy()
    else:
        return "UTC"
    zones = zones_at(*np.ascontiguousarray(positions.T, float))
    return zones.mode().sort()[0] if len(zones) else "UTC"


def on_clock(times: pl.Series, zone: str) -> pl.Series:
    """Times as a clock in that zone reads them. The zone may be a fixed offset."""
    instants = times.dt.epoch("us")
    offsets = pl.Series(offsets_us(instants.fill_null(0).to_numpy(), zone))
    return (instants + offsets).cast(pl.Datetime("us"))
