"""Samples as the command line and notebooks give them: a path or a table."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from lachesis import loading
from lachesis.errors import InputError
from lachesis.tables.frames import as_table, is_frame


def sensors(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
    source = as_table(source) if is_frame(source) else source
    samples = loading.load(source, answers, extras=False, sensors=True).samples
    if samples.is_empty():
        raise InputError(
            "There are no sensor samples here. They need a time and an accelerometer's three axes, "
            "such as ax, ay and az, read at least every 2 seconds."
        )
    return samples
