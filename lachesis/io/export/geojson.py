"""GeoJSON (RFC 7946): a feature for each row."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import shapely
from shapely.affinity import translate

from lachesis.analyses.declaration import Kind
from lachesis.io.export.columns import LINE_KINDS, attributes, is_placed, lines
from lachesis.io.export.text import concatenate, write_lines


def write(batches: Iterator[pl.DataFrame], kind: Kind, path: Path, name: str) -> None:
    with path.open("wb") as file:
        file.write(f'{{"type":"FeatureCollection","name":{json.dumps(name)},"features":['.encode())
        separator = b"\n"
        for batch in filter(len, batches):
            features = features_of(batch, kind)
            file.write(separator)
            write_lines(file, features[:-1], ",\n")
            file.write(features[-1].encode())
            separator = b",\n"
        file.write(b"\n]}\n")


def features_of(batch: pl.DataFrame, kind: Kind) -> pl.Series:
    """Each row as the text of a feature."""
    fields = attributes(batch, kind)
    properties = fields.to_struct().struct.json_encode() if fields.width else "{}"
    geometry = _geometry(batch, kind).fill_null("null")
    feature = concatenate(
        '{"type":"Feature","geometry":', geometry, ',"properties":', properties, "}"
    )
    return batch.select(feature).to_series()


def _geometry(batch: pl.DataFrame, kind: Kind) -> pl.Expr:
    if kind not in LINE_KINDS:
        point = '{"type":"Point","coordinates":[', pl.col("lon"), ",", pl.col("lat"), "]}"
        return pl.when(is_placed()).then(concatenate(*point))
    shapes = lines(batch)
    crossing = (abs(shapely.bounds(shapes)[:, ::2]) > 180).any(axis=1)
    shapes[crossing] = [_cut_at_antimeridian(line) for line in shapes[crossing]]
    return pl.lit(pl.Series(shapely.to_geojson(shapes).tolist(), dtype=pl.String))


def _cut_at_antimeridian(line: shapely.LineString) -> shapely.MultiLineString:
    west, _, east, _ = line.bounds
    parts = []
    for turn in range(math.floor((west + 180) / 360), math.floor((east + 180) / 360) + 1):
        inside = shapely.clip_by_rect(translate(line, -360 * turn), -180, -91, 180, 91)
        parts += list(shapely.get_parts(inside))
    return shapely.MultiLineString(parts)
