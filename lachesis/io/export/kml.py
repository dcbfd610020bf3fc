"""KML 2.2: a placemark for each row, with its time for the slider and its columns as data."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.io.export import markup
from lachesis.io.export.columns import LINE_KINDS, attributes
from lachesis.io.export.text import concatenate, write_lines

# Colours are alpha, blue, green, red. With no icon's address, opening the file calls nobody.
STYLE = (
    '<Style id="s"><IconStyle><scale>0.6</scale></IconStyle>'
    "<LineStyle><color>ffb27200</color><width>3</width></LineStyle></Style>\n"
)


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    first = next(batches)
    fields = "".join(
        f'<SimpleField name="{markup.escape(column)}" type="{_type(dtype)}"/>'
        for column, dtype in attributes(first.clear(), kind).schema.items()
    )
    title = markup.escape(name)
    with path.open("wb") as file:
        file.write(
            f'{markup.DECLARATION}<kml xmlns="http://www.opengis.net/kml/2.2"><Document>\n'
            f'<name>{title}</name>\n{STYLE}<Schema id="c" name="{title}">{fields}</Schema>\n'
            f"<Folder><name>{title}</name>\n".encode()
        )
        for batch in chain([first], batches):
            write_lines(file, _placemarks(batch, kind))
        file.write(b"</Folder></Document></kml>\n")


def _type(dtype: pl.DataType) -> str:
    # KML's integers have 32 bits.
    if dtype in (pl.Int8, pl.Int16, pl.Int32, pl.UInt8, pl.UInt16):
        return "int"
    return "double" if dtype.is_numeric() else "string"


def _placemarks(batch: pl.DataFrame, kind: Kind) -> pl.Series:
    fields = attributes(batch, kind)
    text = {column.name: markup.escaped(column) for column in fields}
    parts: list[str | pl.Expr] = ["<Placemark>"]
    # A label on every fix would hide the track.
    if kind is not Kind.FIXES:
        parts.append(concatenate("<name>", markup.titles(fields), "</name>"))
        if "description" in text:
            # Viewers read a description as HTML, so it is escaped a second time.
            parts.append(
                concatenate("<description>", markup.escaped(text["description"]), "</description>")
            )
    times = {name for name, dtype in batch.schema.items() if dtype == pl.Datetime}
    if {"start", "end"} <= times:
        span = "<TimeSpan><begin>", text["start"], "</begin><end>", text["end"], "</end></TimeSpan>"
        parts.append(concatenate(*span))
    elif "time" in times:
        parts.append(concatenate("<TimeStamp><when>", text["time"], "</when></TimeStamp>"))
    parts.append('<styleUrl>#s</styleUrl><ExtendedData><SchemaData schemaUrl="#c">')
    for name, values in text.items():
        opening = f'<SimpleData name="{markup.escape(name)}">'
        parts.append(concatenate(opening, values, "</SimpleData>"))
    parts += ["</SchemaData></ExtendedData>", _geometry(batch, kind), "</Placemark>"]
    return pl.select(concatenate(*parts, skip_nulls=True)).to_series()


def _geometry(batch: pl.DataFrame, kind: Kind) -> pl.Expr:
    if kind in LINE_KINDS:
        vertices = markup.joined_vertices(
            batch, concatenate(pl.col("lon"), ",", pl.col("lat"), " ")
        )
        opening = "<LineString><tessellate>1</tessellate><coordinates>"
        return concatenate(opening, vertices, "</coordinates></LineString>")
    lon, lat = markup.decimals(batch["lon"]), markup.decimals(batch["lat"])
    return concatenate("<Point><coordinates>", lon, ",", lat, "</coordinates></Point>")
