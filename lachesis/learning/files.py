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
DAMAGED = "This model's file is damaged. Download it again."
_CARD = "card.json"
_SUBJECTS = "subjects"


@dataclass(frozen=True)
class ModelFile:
    # What the arrays mean: at least the `analysis` that made them, and its `features_version`.
    card: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        arrays = {name: np.asarray(each, order="C") for name, each in self.arrays.items()}
        return save(arrays | {_CARD: _as_array(self.card)})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            arrays = load(content)
            return cls(dict(json.loads(arrays.pop(_CARD).tobytes())), arrays)
        except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
            raise InputError("This is not a model that Lachesis saved.") from None

    def renamed(self, names: Mapping[str, str]) -> Self:
        """With other names for subjects. Only a card's entry or an array called so lists them."""

        def listed(subjects: list[str]) -> list[str]:
            return [names.get(each, each) for each in subjects]

        try:
            card = {_SUBJECTS: listed(self.card[_SUBJECTS])} if _SUBJECTS in self.card else {}
            arrays = {
                name: _as_array(listed(json.loads(array.tobytes())))
                for name, array in self.arrays.items()
                if name.rpartition(".")[2] == _SUBJECTS
            }
        except (TypeError, ValueError, RecursionError):
            raise InputError(DAMAGED) from None
        return type(self)(self.card | card, self.arrays | arrays)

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


def _as_array(value: Any) -> np.ndarray:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def maker_of(table: pl.DataFrame) -> str | None:
    """The name of the analysis that trained the model in a table, if it holds one."""
    return str(ModelFile.from_bytes(table.item()).card.get("analysis")) if table.height else None


def read(source: str | PathLike[str], answers: Mapping[str, Any]) -> pl.DataFrame:
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"There is no file {source}.")
    return pl.DataFrame({"file": [path.read_bytes()]}, MODEL_FILE)
