"""The formats on offer, and the one way in to their writers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError
from lachesis.io.export.columns import flatten

TABULAR = frozenset(Kind) - {Kind.MODEL}
MAPPED = TABULAR - {Kind.TABLE}
FIXES_ONLY = frozenset({Kind.FIXES})
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# Rows swell many times over as text, so a large batch is written a slice at a time.
SLICE_ROWS = 50_000


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    kinds: frozenset[Kind]
    # Named rather than imported, so that writing CSV does not wait for GDAL to load.
    writer: str


FORMATS = {
    "csv": Format("CSV", ".csv", "text/csv", TABULAR, "delimited:write_csv"),
    "xlsx": Format("Excel", ".xlsx", XLSX_TYPE, TABULAR, "xlsx:write"),
    "geojson": Format("GeoJSON", ".geojson", "application/geo+json", MAPPED, "geojson:write"),
    "gpkg": Format("GeoPackage", ".gpkg", "application/geopackage+sqlite3", MAPPED, "gpkg:write"),
    "parquet": Format(
        "Parquet", ".parquet", "application/vnd.apache.parquet", TABULAR, "parquet:write"
    ),
    "gpx": Format("GPX", ".gpx", "application/gpx+xml", MAPPED, "gpx:write"),
    "kml": Format("KML", ".kml", "application/vnd.google-earth.kml+xml", MAPPED, "kml:write"),
    "mfjson": Format("MF-JSON", ".json", "application/geo+json", FIXES_ONLY, "mfjson:write"),
    "movebank": Format("Movebank CSV", ".csv", "text/csv", FIXES_ONLY, "movebank:write"),
    "safetensors": Format(
        "Model", ".safetensors", "application/octet-stream", frozenset({Kind.MODEL}), "model:write"
    ),
}


def formats_for(kind: Kind) -> list[str]:
    """The names of the formats that can hold a table of this kind."""
    return [name for name, format in FORMATS.items() if kind in format.kinds]


def write(
    batches: Iterable[pl.DataFrame], kind: Kind, format: str, path: Path, *, name: str = "fixes"
) -> None:
    """Write one table, which comes as one or more batches, to `path`. A failure changes nothing.

    Each subject's fixes must come together and in time order. `name` titles the layer or sheet.
    """
    if format not in formats_for(kind):
        choices = ", ".join(formats_for(kind))
        cause = f"Cannot export {name} as {format!r}" if format else f"{path.name} has no suffix"
        raise InputError(f"{cause}. Choose from {choices}.")
    writer = resolve_name(f"{__package__}.{FORMATS[format].writer}")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} in.")
    with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, path.name)
        writer(batches if kind is Kind.MODEL else _slices(batches), kind, draft, name)
        draft.replace(path)


def _slices(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for batch in batches:
        for start in range(0, max(batch.height, 1), SLICE_ROWS):
            yield flatten(batch.slice(start, SLICE_ROWS))
