"""What reading tracks and reading map layers through GDAL share.

GDAL sees only copies in an empty folder, whose first bytes rule out its other drivers.
"""

import shutil
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from lachesis.errors import InputError
from lachesis.io import files
from lachesis.io.files import File
from lachesis.io.geometry import crs_named

SIDECARS = (".dbf", ".shx", ".prj", ".cpg")


def format_of(file: File) -> str | None:
    if file.head.startswith(b"\0\0\x27\x0a"):
        return "Shapefile"
    is_geopackage = file.head.startswith(b"SQLite format 3\0") and file.head[68:70] == b"GP"
    return "GeoPackage" if is_geopackage else None


def copied(file: File, copy: Path) -> Path:
    """A GeoPackage, or a Shapefile with its other parts, at `copy` with the right suffix."""
    if format_of(file) == "GeoPackage":
        return file.copy_to(copy.with_suffix(".gpkg"))
    for suffix in SIDECARS:
        if part := file.sibling(file.location.with_suffix(suffix)):
            part.copy_to(copy.with_suffix(suffix))
        elif beside := _beside(file, suffix):
            with files.explained(str(beside)):
                shutil.copyfile(beside, copy.with_suffix(suffix))
        elif suffix in (".dbf", ".shx"):
            raise InputError(
                f"{file.name} is only part of a Shapefile. Give the zip archive or folder that "
                "also holds its .dbf, .shx and .prj files."
            )
    path = file.copy_to(copy.with_suffix(".shp"))
    if path.stat().st_size < 2 * int.from_bytes(file.head[24:28]):  # its length, in 16-bit words
        raise InputError(f"{file.name} is cut short.")
    if not _has_every_record(copy.with_suffix(".dbf")):  # GDAL would just stop early.
        raise InputError(f"The .dbf file of {file.name} is cut short.")
    return path


def geometry_column(about: Mapping[str, Any]) -> str:
    return str(about["geometry_name"] or "wkb_geometry")


def stated_crs(file: File, about: Mapping[str, Any]) -> str | None:
    crs = about["crs"]
    return crs_named(file.name, crs) if crs and "Undefined" not in crs else None


@contextmanager
def explained(file: File, path: Path) -> Iterator[None]:
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        yield
    except (
        DataLayerError,
        DataSourceError,
        OSError,
        UnicodeError,
        pl.exceptions.PolarsError,
    ) as error:
        cause = str(error).replace(str(path), file.location.name).partition("\n")[0][:200]
        raise InputError(f"{file.name} is cut short or damaged ({cause}).") from None


def _has_every_record(dbf: Path) -> bool:
    with dbf.open("rb") as stream:
        start = stream.read(12).ljust(12, b"\xff")
    records, header_bytes, record_bytes = struct.unpack("<4xIHH", start)
    return bool(dbf.stat().st_size >= header_bytes + records * record_bytes)


def _beside(file: File, suffix: str) -> Path | None:
    """A part next to a file that was given by its own path, as an upload never is."""
    if not file.path or str(file.path) != file.name:
        return None
    return next(filter(Path.is_file, map(file.path.with_suffix, (suffix, suffix.upper()))), None)
