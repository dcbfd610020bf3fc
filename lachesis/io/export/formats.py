"""The formats on offer, and the one way in to their writers."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError

EVERY_KIND = frozenset(Kind)


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    kinds: frozenset[Kind]
    # Named rather than imported, so that writing CSV does not wait for GDAL to load.
    writer: str


FORMATS = {
    "csv": Format("CSV", ".csv", "text/csv", EVERY_KIND, "delimited:write_csv"),
}


def formats_for(kind: Kind) -> list[str]:
    """The names of the formats that can hold a table of this kind."""
    return [name for name, format in FORMATS.items() if kind in format.kinds]


def write(
    batches: Iterable[pl.DataFrame], kind: Kind, format: str, path: Path, *, name: str = "fixes"
) -> None:
    """Write one table, which comes as one or more batches, to `path`. A failure leaves no file.

    Each subject's fixes must come together and in time order. `name` titles the layer or sheet.
    """
    if format not in formats_for(kind):
        choices = ", ".join(formats_for(kind))
        raise InputError(f"Cannot export {name} as {format!r}. Choose from {choices}.")
    writer = resolve_name(f"{__package__}.{FORMATS[format].writer}")
    path.unlink(missing_ok=True)
    try:
        writer(iter(batches), kind, path, name)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
