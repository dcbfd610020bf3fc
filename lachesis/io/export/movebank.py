"""Fixes as Movebank's own downloads have them."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.io.export.delimited import write_rows

TIME_FORMAT = "%Y-%m-%d %H:%M:%S%.3f"
HEADERS = {
    "time": "timestamp",
    "lon": "location-long",
    "lat": "location-lat",
    "altitude_m": "height-raw",  # the one height that claims no datum
    "speed_mps": "ground-speed",
    "heading_deg": "heading",
    "accuracy_m": "location-error-numerical",
    "dop": "gps:dop",
    "satellites": "gps:satellite-count",
    "device": "tag-local-identifier",
    "subject": "individual-local-identifier",
}


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    write_rows(map(_as_events, batches), path, TIME_FORMAT)


def _as_events(fixes: pl.DataFrame) -> pl.DataFrame:
    ours = {header: pl.col(name) for name, header in HEADERS.items() if name in fixes.columns}
    visible = pl.col("flag").is_null() if "flag" in fixes.columns else pl.lit(True)
    # Fixes that came from Movebank still carry its old `visible`, which their flags supersede.
    others = fixes.drop(*HEADERS, "visible", strict=False)
    others = others.rename({name: f"{name}_in_file" for name in ours if name in others.columns})
    if "sensor-type" not in others.columns:
        ours["sensor-type"] = pl.lit("gps")
    return fixes.select(visible=visible, **ours).hstack(others.get_columns())
