"""What the movement itself reveals about a table's columns."""

import math
import re

import polars as pl

from lachesis.io.rows import cells, headings, spellings, times
from lachesis.io.rows.tally import LOCATED

METRES_PER_DEGREE = 111_195
SAMPLE_ROWS = 20_000
# Read as degrees, metres are 111,000 times too long. Few real tracks' calm steps are past either.
LONG_STEP_M = 10_000
FAST_MPS = 400


def could_be_degrees(subject: pl.Series, parsed: pl.DataFrame, x: pl.Series, y: pl.Series) -> bool:
    """Whether an x and a y that are small enough for degrees also move like them."""
    time = parsed["utc"].to_physical().fill_null(parsed["local"].to_physical())
    rows = pl.DataFrame({"subject": subject, "time": time, "lon": x, "lat": y}).head(SAMPLE_ROWS)
    rows = rows.filter(LOCATED).drop_nulls("time")
    # Sorting interleaves subjects whose column is not yet known.
    return _is_calm(rows) or _is_calm(rows.sort("subject", "time")) is not False


def _is_calm(track: pl.DataFrame) -> bool | None:
    """None if it has no steps."""
    steps = track.select(
        metres=_step_m(),
        seconds=pl.col("time").diff().abs() / 1e6,
        own=pl.col("subject").eq_missing(pl.col("subject").shift()),
    ).filter("own", pl.col("metres") > 0, pl.col("seconds") > 0)
    calm = steps.select("metres", speed=pl.col("metres") / pl.col("seconds")).quantile(0.1)
    step_m, speed = calm.row(0)
    return None if steps.is_empty() else step_m < LONG_STEP_M and speed < FAST_MPS


def speed_role(fixes: pl.DataFrame, speeds: pl.Series) -> str | None:
    """The unit of a bare "speed", if the positions show it. Knots and mph are too alike to tell."""
    seconds = pl.col("time").diff().dt.total_microseconds() / 1e6
    ratios = (
        fixes.with_columns(speed=speeds)
        .head(SAMPLE_ROWS)
        .sort("device", "time")
        .with_columns(moved=_step_m() / seconds)
        .filter(seconds.is_between(0.5, 120), pl.col("moved") > 1, pl.col("speed") > 0)
        .select(pl.col("speed") / pl.col("moved"))
        .to_series()
    )
    ratio = ratios.median()
    if len(ratios) < 10 or not isinstance(ratio, float):
        return None
    units = {"speed_mps": 1, "speed_kmh": 3.6}
    return next((role for role, size in units.items() if abs(math.log(ratio / size)) < 0.25), None)


def hidden_subject(fixes: pl.DataFrame, others: pl.DataFrame) -> str | None:
    """A column that seems to tell subjects apart, in a table where none is known to.

    Either it is named like an identifier, or one track that leaps about falls into calm ones by it.
    """
    if not others.width:
        return None
    every = len(fixes) // SAMPLE_ROWS + 1
    fixes, others = fixes.gather_every(every), others.gather_every(every)
    counts = others.select(pl.all().n_unique()).row(0, named=True)
    few = [name for name, count in counts.items() if 1 < count <= len(fixes) / 2]
    for name in few:
        if headings.is_identifier(name):
            return name
    if not few:
        return None
    track = fixes.select("time", "lon", "lat", others=others.select(few).to_struct()).sort("time")
    steps = track.select(_step_m().alias("step"))["step"]
    leaps = steps.quantile(0.75) or 0
    for name in few:
        group = pl.col("others").struct.field(name)
        if track.select(group.rle_id().max() > 3 * counts[name]).item():
            calm = track.select(_step_m().over(group).quantile(0.75)).item()
            if leaps > max(200, 5 * (calm or 0)):
                return name
    return None


def subject_in_blocks(fixes: pl.DataFrame, others: pl.DataFrame) -> str | None:
    """A column with one block of rows for each value, between which the track leaps."""
    steps = fixes.select(_step_m()).to_series()
    leap = max(2_000, 20 * (steps.quantile(0.75) or 0))
    for column in others:
        if not re.search(spellings.NEVER_SUBJECT, cells.spelling(column.name)):
            edges = column.ne_missing(column.shift()).arg_true()[1:]
            once = 0 < len(edges) < len(column) / 3 and column.n_unique() == len(edges) + 1
            if once and (steps[edges] > leap).all() and not times.kind_of(column):
                return column.name
    return None


def _step_m() -> pl.Expr:
    """Roughly how far each row is from the one before."""
    east = pl.col("lon").diff() * pl.col("lat").radians().cos()
    return (east**2 + pl.col("lat").diff() ** 2).sqrt() * METRES_PER_DEGREE
