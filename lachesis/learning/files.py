"""A trained model as one safetensors file, which holds numbers and can run no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from lachesis.errors import InputError

# How a file passes between steps: one row, or none if there is no model.
MODEL_FILE = pl.Schema({"file": pl.Binary()})
_CARD = "card.json"


@dataclass(frozen=True)
class ModelFile:
    # What the arrays mean: at least the `analysis` that made them, and its `features_version`.
    card: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        card = np.frombuffer(json.dumps(self.card).encode(), np.uint8)
        arrays = {name: np.asarray(each, order="C") for name, each in self.arrays.items()}
        return save(arrays | {_CARD: card})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            arrays = load(content)
            return cls(dict(json.loads(arrays.pop(_CARD).tobytes())), arrays)
        except (SafetensorError, KeyError, TypeError, ValueError):
            raise InputError("This is not a model that Lachesis saved.") from None

    def to_table(self) -> pl.DataFrame:
        return pl.DataFrame({"file": [self.to_bytes()]}, MODEL_FILE)

    @classmethod
    def from_table(cls, table: pl.DataFrame, analysis: str, features_version: int) -> Self:
        """Refuses a model that `apply` would misread."""
        model = cls.from_bytes(table.item())
        if (maker := model.card.get("analysis")) != analysis:
            raise InputError(f"This is a model for {maker}, and not for {analysis}.")
        if model.card.get("features_version") != features_version:
            raise InputError("Another version of Lachesis trained this model. Train it again.")
        return model


def maker_of(table: pl.DataFrame) -> str | None:
    """The name of the analysis that trained the model in a table, if it holds one."""
    return str(ModelFile.from_bytes(table.item()).card.get("analysis")) if table.height else None


def read(source: str | PathLike[str], answers: Mapping[str, Any]) -> pl.DataFrame:
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"There is no file {source}.")
    return pl.DataFrame({"file": [path.read_bytes()]}, MODEL_FILE)
