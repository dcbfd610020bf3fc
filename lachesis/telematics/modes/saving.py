"""One file holds what was learned from GPS, from sensors, or from both."""

from typing import Literal

import polars as pl

from lachesis.learning.files import MODEL_FILE, ModelFile
from lachesis.telematics.modes import learning
from lachesis.telematics.sequences import describing

Part = Literal["gps", "sensors"]
ANALYSIS = "mode-learning"
# It rises with either.
FEATURES_VERSION = learning.FEATURES_VERSION + describing.FEATURES_VERSION


def packed(part: Part, model: ModelFile) -> pl.DataFrame:
    card = {"analysis": ANALYSIS, "features_version": FEATURES_VERSION, part: model.card}
    arrays = {f"{part}/{name}": array for name, array in model.arrays.items()}
    return ModelFile(card, arrays).to_table()


def unpacked(part: Part, table: pl.DataFrame) -> ModelFile | None:
    if table.is_empty():
        return None
    file, prefix = ModelFile.from_table(table, ANALYSIS, FEATURES_VERSION), f"{part}/"
    names = (name for name in file.arrays if name.startswith(prefix))
    arrays = {name.removeprefix(prefix): file.arrays[name] for name in names}
    return ModelFile(file.card[part], arrays) if arrays else None


def joined(*tables: pl.DataFrame) -> pl.DataFrame:
    whole = ModelFile({}, {})
    for file in (ModelFile.from_bytes(content) for table in tables for content in table["file"]):
        whole = ModelFile(whole.card | file.card, whole.arrays | file.arrays)
    return whole.to_table() if whole.arrays else MODEL_FILE.to_frame()
