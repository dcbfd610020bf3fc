"""What GPX and KML share."""

import numpy as np
import polars as pl

from lachesis.io.export.columns import lines

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"}
# XML 1.0 cannot hold these, even as entities.
FORBIDDEN = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def escaped(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return decimals(column)
    text = column.cast(pl.String)
    if column.dtype.is_numeric():
        return text
    return text.str.replace_all(FORBIDDEN, "\ufffd").str.replace_many(ENTITIES)


def escape(text: str) -> str:
    return escaped(pl.Series([text])).item()


def decimals(numbers: pl.Series) -> pl.Series:
    """Numbers as text with no exponent, which XML Schema's decimals may not have."""
    text = numbers.cast(pl.String).scatter((~numbers.is_finite()).arg_true(), None)
    rare = text.str.contains("e", literal=True).arg_true()
    spelled = [np.format_float_positional(number, trim="0") for number in numbers[rare]]
    return text.scatter(rare, pl.Series(spelled, dtype=pl.String))


def longitudes(lon: pl.Series) -> pl.Series:
    """As text, from -180 up to but not including 180."""
    return decimals(lon - 360 * ((lon + 180) // 360))


def joined_vertices(batch: pl.DataFrame, vertex: pl.Expr) -> pl.Series:
    """Each row's line as text, given how to spell a vertex from its `lon` and `lat` as text."""
    import shapely

    points, rows = shapely.get_coordinates(lines(batch), return_index=True)
    lon, lat = longitudes(pl.Series(points[:, 0])), decimals(pl.Series(points[:, 1]))
    vertices = pl.DataFrame({"row": rows, "lon": lon, "lat": lat}).select("row", text=vertex)
    joined = vertices.group_by("row", maintain_order=True).agg(pl.col("text").str.join(""))
    return joined["text"].clear(batch.height).scatter(joined["row"], joined["text"])


def titles(batch: pl.DataFrame) -> pl.Series:
    """What to call each place or line in a viewer's list."""
    named = [name for name in ("subject", "destination", "start") if name in batch.columns]
    parts = (escaped(batch[name]) for name in named)
    title = pl.concat_str(pl.lit(None, pl.String), *parts, separator=" ", ignore_nulls=True)
    if "name" in batch.columns:
        title = pl.coalesce(escaped(batch["name"]), title)
    return batch.with_columns(title.alias("title"))["title"].replace("", None)
