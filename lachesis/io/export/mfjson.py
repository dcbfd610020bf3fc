"""OGC Moving Features JSON: a MovingPoint for each subject, with other columns alongside."""

import json
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.io.export.columns import attributes, distinct_names, json_values
from lachesis.io.export.text import concatenate

# The format lists a subject's values a column at a time, so long tracks wait on disk.
SPOOL_BYTES = 1 << 20


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    first = next(batches)
    others = _others(attributes(first.clear(), kind))
    headings = [
        f"{json.dumps(name)}:{_heading(dtype)}"
        for name, dtype in zip(
            distinct_names(others.columns, ["datetimes"]), others.dtypes, strict=True
        )
    ]
    runs = chain.from_iterable(map(_runs, chain([first], batches)))
    with path.open("wb") as file:
        file.write(b'{"type":"FeatureCollection","features":[')
        for number, (subject, own) in enumerate(groupby(runs, itemgetter(0))):
            file.write(b",\n" if number else b"\n")
            with ExitStack() as stack:
                arrays = [
                    stack.enter_context(SpooledTemporaryFile(SPOOL_BYTES))
                    for _ in range(2 + len(headings))
                ]
                for _, *texts in own:
                    for array, text in zip(arrays, texts, strict=True):
                        array.write((b"," if array.tell() else b"") + text)
                _write_feature(file, subject, headings, *arrays)
        file.write(b"\n]}\n")


def _others(fields: pl.DataFrame) -> pl.DataFrame:
    return fields.drop("subject", "time", strict=False)


def _heading(dtype: pl.DataType) -> str:
    kind = "Measure" if dtype.is_numeric() else "Text"
    return f'{{"type":"{kind}","interpolation":"Discrete","values":['


def _runs(batch: pl.DataFrame) -> Iterator[tuple]:
    """Each subject in the batch, then its positions, times and other values, joined with commas."""
    fields = attributes(batch, Kind.FIXES)
    others = _others(fields).with_columns(pl.col(pl.Boolean).cast(pl.String))
    arrays: list[pl.Expr | pl.Series] = [
        concatenate("[", batch["lon"], ",", batch["lat"], "]"),
        *map(json_values, (fields["time"], *others)),
    ]
    subject = pl.col("subject") if "subject" in batch.columns else pl.lit(None)
    texts = batch.select(
        subject.cast(pl.String).alias("subject"),
        *(array.alias(str(number)) for number, array in enumerate(arrays)),
    )
    joined = texts.group_by("subject", maintain_order=True).agg(
        pl.all().str.join(",").cast(pl.Binary)
    )
    return joined.iter_rows()


def _write_feature(
    file: IO[bytes],
    subject: str | None,
    headings: list[str],
    positions: IO[bytes],
    times: IO[bytes],
    *values: IO[bytes],
) -> None:
    parts: list[str | IO[bytes]] = [
        f'{{"type":"Feature","properties":{{"subject":{json.dumps(subject)}}},',
        '"temporalGeometry":{"type":"MovingPoint","interpolation":"Linear","datetimes":[',
        times,
        '],"coordinates":[',
        positions,
        "]}",
    ]
    if values:
        parts += [',"temporalProperties":[{"datetimes":[', times, "]"]
        for heading, array in zip(headings, values, strict=True):
            parts += [",", heading, array, "]}"]
        parts.append("}]")
    for part in [*parts, "}"]:
        if isinstance(part, str):
            file.write(part.encode())
        else:
            part.seek(0)
            shutil.copyfileobj(part, file)
