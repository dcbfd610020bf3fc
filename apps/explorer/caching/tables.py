"""A run's outputs, ready to filter and draw. Columns that start with `_` are added here."""

from functools import lru_cache

import numpy as np
import polars as pl
import shapely
from django.db.models import Sum
from django.db.models.functions import Length

from apps.runs.models import PartTable, Run
from apps.runs.results import outputs_of, summing_up
from apps.runs.storage import count_mapped
from apps.runs.tables import filed, in_memory
from lachesis.analyses.declaration import Kind, Output
from lachesis.maps.atlas import Choice
from lachesis.maps.plane import project

# Columns that name a row in a way that outlasts the run, so that links and selections do too.
_IDENTITIES = (
    ("subject", "start"),
    ("subject", "time"),
    ("path",),
    ("origin", "destination"),
    ("scale_m", "cluster"),
    ("destination",),
)
_LABELS = ("label", "activity", "mode")
BULKY_BYTES, BULKY_ROWS = 8_000_000, 200_000


def label_column(table: pl.DataFrame) -> str | None:
    """The column by which an output's marks are coloured, when colour stands for a label."""
    return next((name for name in _LABELS if table.schema.get(name) == pl.String), None)


def is_drawn(output: Output) -> bool:
    return output.kind is not Kind.TABLE or output.name == "flags"


@in_memory
def table_of(run: Run, name: str) -> pl.DataFrame:
    return prepared(filed(run, name)).rechunk()


@lru_cache(maxsize=16)
def bulky(run: Run) -> frozenset[str]:
    """The outputs that are too large to read until somebody asks to see them."""
    outputs = outputs_of(run)
    sizes = PartTable.objects.filter(part__runs=run).values_list("output")
    names = {
        name for name, size in sizes.annotate(size=Sum(Length("parquet"))) if size > BULKY_BYTES
    }
    for name, output in outputs.items():
        if output.kind in (Kind.POINTS, Kind.LINES) and row_count(run, name) > BULKY_ROWS:
            names.add(name)
    return frozenset(names)


@lru_cache(maxsize=1_024)
def row_count(run: Run, name: str) -> int:
    counted = count_mapped(run.plan.outputs[name], run)
    return filed(run, name).height if counted is None else counted


def optional_table(run: Run | None, name: str) -> pl.DataFrame | None:
    return table_of(run, name) if run and name in outputs_of(run) else None


def prepared(table: pl.DataFrame) -> pl.DataFrame:
    """Add each row's `_key`, and its box on the plane if it has a place."""
    return table.with_columns(_key(table), *_box(table))


def _key(table: pl.DataFrame) -> pl.Expr:
    # Keys would be most of the size of a table with a row for each fix or sample.
    is_dense = table.height > BULKY_ROWS and "time" in table.columns
    for names in () if is_dense else _IDENTITIES:
        if set(names) <= set(table.columns) and table.n_unique(names) == table.height:
            parts = (pl.col(name).to_physical().cast(pl.String).fill_null("") for name in names)
            return pl.concat_str(parts, separator="_").alias("_key")
    return pl.int_range(pl.len()).cast(pl.String).alias("_key")


def _box(table: pl.DataFrame) -> list[pl.Series]:
    if "geometry" in table.columns:
        west, south, east, north = shapely.bounds(shapely.from_wkb(table["geometry"].to_numpy())).T
    elif {"lon", "lat"} <= set(table.columns):
        west = east = table["lon"].cast(pl.Float64).to_numpy()
        north = south = table["lat"].cast(pl.Float64).to_numpy()
    else:
        return []
    placed = np.isfinite(west + north)
    (x, y), (right, bottom) = (
        project(np.where(placed, lon, 0), np.where(placed, lat, 0))
        for lon, lat in ((west, north), (east, south))
    )
    width = np.where(east - west < 360, right - x, np.iinfo(np.uint32).max)
    box = {"_placed": placed, "_x": x, "_y": y, "_width": width, "_height": bottom - y}
    return [pl.Series(name, values) for name, values in box.items()]


def chosen_rows(run: Run, name: str, choice: Choice) -> pl.DataFrame:
    """An output's rows for the chosen subjects and times.

    Rows that sum up many visits or trips are kept, unchanged, if one of those is chosen.
    """
    table = matching(table_of(run, name), choice)
    if choice == Choice():
        return table
    return summing_up(table, run, lambda source: chosen_rows(run, source, choice))


def matching(table: pl.DataFrame, choice: Choice) -> pl.DataFrame:
    tests = []
    if choice.subjects is not None and "subject" in table.columns:
        tests.append(pl.col("subject").is_in(choice.subjects).fill_null(True))
    for first, last in (("start", "end"), ("time", "time")):
        if choice.is_timed and table.schema.get(first) == table.schema.get(last) == pl.Datetime:
            tests.append(pl.col(first).dt.epoch("us") < choice.end)
            tests.append(pl.col(last).dt.epoch("us") >= choice.start)
    return table.filter(*tests) if tests else table


def intervals(run: Run | None, name: str, subjects: list[str]) -> dict[str, np.ndarray]:
    """For each subject, the starts and the ends of its rows in an output, in microseconds."""
    found = dict.fromkeys(subjects, np.empty((2, 0), np.int64))
    if (table := optional_table(run, name)) is not None:
        spans = table.select("subject", pl.col("start", "end").dt.epoch("us"))
        spans = spans.filter(pl.col("subject").is_in(subjects)).sort("start")
        for (subject,), rows in spans.partition_by("subject", as_dict=True).items():
            found[str(subject)] = np.array([rows["start"], rows["end"]])
    return found
