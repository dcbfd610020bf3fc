"""GPX 1.1: a track for each subject or line, or a waypoint for each place."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from lachesis.analyses.declaration import Kind
from lachesis.io.export import markup
from lachesis.io.export.columns import LINE_KINDS, attributes, distinct_names
from lachesis.io.export.text import concatenate, write_lines

ROOT = (
    '<gpx version="1.1" creator="Lachesis" xmlns="http://www.topografix.com/GPX/1/1" '
    'xmlns:lachesis="urn:lachesis:gpx:1">\n'
)
# The columns that a point has elements for, in the schema's order. The rest are extensions.
ELEMENTS = {"altitude_m": "ele", "time": "time", "satellites": "sat", "dop": "hdop"}
# GDAL looks for extensions in the points only if their track has some.
START_OF_POINTS = "<extensions/><trkseg>\n"
END_OF_TRACK = "</trkseg></trk>\n"


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    if kind is Kind.FIXES:
        pieces = _tracks(batches)
    else:
        pieces = ((_lines if kind in LINE_KINDS else _waypoints)(batch, kind) for batch in batches)
    with path.open("wb") as file:
        file.write((markup.DECLARATION + ROOT).encode())
        for piece in pieces:
            write_lines(file, piece)
        file.write(b"</gpx>\n")


def _tracks(batches: Iterator[pl.DataFrame]) -> Iterator[pl.Series]:
    last_name = None
    for batch in filter(len, batches):
        fields = attributes(batch, Kind.FIXES)
        subjects = batch.get_column("subject", default=pl.Series([None] * len(batch)))
        names = ("<name>" + markup.escaped(subjects) + "</name>").fill_null("")
        before = names.shift(fill_value=last_name)
        point = concatenate(
            pl.when(before.is_not_null() & (names != before)).then(pl.lit(END_OF_TRACK)),
            pl.when(names.ne_missing(before)).then(concatenate("<trk>", names, START_OF_POINTS)),
            _opening("trkpt", batch),
            *(_element(tag, fields[name]) for name, tag in ELEMENTS.items() if name in fields),
            *_extensions(fields.drop(*ELEMENTS, strict=False)),
            "</trkpt>",
            skip_nulls=True,
        )
        yield pl.select(point).to_series()
        last_name = names[-1]
    if last_name is not None:
        yield pl.Series([END_OF_TRACK.strip()])


def _waypoints(batch: pl.DataFrame, kind: Kind) -> pl.Series:
    fields = attributes(batch, kind)
    times = [name for name in ("time", "start") if batch.schema.get(name) == pl.Datetime]
    inside = concatenate(
        *(_element("time", fields[name]) for name in times[:1]),
        concatenate("<name>", markup.titles(fields), "</name>"),
        *(_element("desc", column) for column in fields if column.name == "description"),
        *_extensions(fields),
        skip_nulls=True,
    )
    return pl.select(concatenate(_opening("wpt", batch), inside, "</wpt>")).to_series()


def _lines(batch: pl.DataFrame, kind: Kind) -> pl.Series:
    fields = attributes(batch, kind)
    vertex = concatenate('<trkpt lat="', pl.col("lat"), '" lon="', pl.col("lon"), '"/>')
    track = concatenate(
        "<trk>",
        concatenate("<name>", markup.titles(fields), "</name>"),
        *_extensions(fields),
        concatenate("<trkseg>", markup.joined_vertices(batch, vertex), "</trkseg>"),
        "</trk>",
        skip_nulls=True,
    )
    return pl.select(track).to_series()


def _opening(tag: str, batch: pl.DataFrame) -> pl.Expr:
    lon, lat = markup.longitudes(batch["lon"]), markup.decimals(batch["lat"])
    return concatenate(f'<{tag} lat="', lat, '" lon="', lon, '">')


def _element(tag: str, column: pl.Series) -> pl.Expr:
    return concatenate(f"<{tag}>", markup.escaped(column), f"</{tag}>")


def _extensions(fields: pl.DataFrame) -> list[str | pl.Expr]:
    present = [
        _element(f"lachesis:{tag}", column)
        for tag, column in zip(distinct_names(map(_xml_name, fields.columns)), fields, strict=True)
        if column.count()
    ]
    return ["<extensions>", *present, "</extensions>"] if present else []


def _xml_name(name: str) -> str:
    name = re.sub(r"[^-.0-9A-Za-zÀ-ÖØ-öø-˿Ͱ-ͽͿ-\u1fff\u3001-\ud7ff]", "_", name)
    return re.sub(r"^(?=[-.0-9]|$)", "_", name)
