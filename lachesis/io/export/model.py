"""A trained model, as the file that it already is."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.errors import InputError


def write(batches: Iterable[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    if (model := pl.concat(batches)).is_empty():
        raise InputError("No model was trained, so there is none to save.")
    path.write_bytes(model.item())
