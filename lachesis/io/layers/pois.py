"""Map layers as POIs."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import polars as pl
import pyproj
import shapely

from lachesis.activities.opening import check_hours, check_season
from lachesis.activities.starters import STARTERS, plain, starter
from lachesis.activities.tables import POIS
from lachesis.errors import InputError, ParamError
from lachesis.io.files import Sources
from lachesis.io.layers import shapes
from lachesis.io.layers.features import Layer, layers_in
from lachesis.io.layers.forms import (
    Attribute,
    Description,
    LayerChoice,
    LayerDescription,
    Note,
    PoiReport,
)
from lachesis.io.layers.sheets import spelled
from lachesis.io.rows import cells, orders, times
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, columns_of

SHOWN_VALUES = 30
CATEGORY = """category poicategory poitype type kind class fclass featuretype featureclass habitat
    landcover amenity waterway highway natural landuse activity typ tipo kategorie categoria"""
NAME = "name poiname sitename fullname title label nom nome nombre naam"
SEASON, HOURS = "season seasons", "openinghours hours openingho"
VALID = {"valid_from": "validfrom", "valid_until": "validuntil validto validunti"}


def describe_layers(source: Sources) -> Description:
    name, layers = layers_in(source)
    return Description(file=name, format=layers[0].format, layers=list(map(_described, layers)))


def read_pois(source: Sources, choice: LayerChoice | None = None) -> tuple[pl.DataFrame, PoiReport]:
    """A table of `POIS` in degrees, numbered from 1, and what became of every feature."""
    return as_pois(*layers_in(source), choice or LayerChoice())


def as_pois(file: str, layers: list[Layer], choice: LayerChoice) -> tuple[pl.DataFrame, PoiReport]:
    report = PoiReport()
    tables = [
        _read(file, layer, choice, report, len(layers) > 1)
        for layer in _chosen(file, layers, choice)
    ]
    if report.features == report.filtered_out:
        raise ParamError({"filters": f"None of the {report.features:,} features has such values."})
    if not report.kept:
        first = report.skipped[0]
        raise InputError(f"{file} has no usable feature: {first.feature} {first.reason}.")
    pois = pl.concat(tables).with_columns(poi=pl.int_range(1, pl.len() + 1), confirmed=None)
    return pois.select(POIS.names()).cast(POIS), report


def _described(layer: Layer) -> LayerDescription:
    kinds = Counter(shape.geom_type for shape in layer.shapes if shape is not None)
    return LayerDescription(
        name=layer.name,
        features=len(layer.shapes),
        geometry_types=dict(kinds.most_common()),
        crs=layer.crs,
        needs_crs=layer.crs in (None, WGS84) and not shapes.are_degrees(layer.shapes),
        attributes=[_attribute(each) for each in layer.attributes.drop(LINE) if each.count()],
        suggested_category=_suggested_category(layer.attributes),
        suggested_name=_suggested_name(layer.attributes),
    )


def _attribute(column: pl.Series) -> Attribute:
    counts = column.drop_nulls().alias("value").value_counts()
    commonest = counts.sort("count", "value", descending=[True, False]).head(SHOWN_VALUES)
    return Attribute(
        name=column.name,
        filled=column.count(),
        distinct=len(counts),
        commonest=dict(commonest.rows()),
    )


def filled_columns(attributes: pl.DataFrame) -> list[str]:
    return [name for name in columns_of(attributes) if attributes[name].count()]


def _suggested_category(attributes: pl.DataFrame) -> str | None:
    """By its name, or else the one whose values are most often in a starter set."""
    names = filled_columns(attributes)
    if named := spelled(names, CATEGORY):
        return named[0]
    known = pl.concat(map(starter, STARTERS))["category"].implode()
    fits = {
        name: attributes[name]
        .head(10_000)
        .to_frame("value")
        .select(plain(pl.col("value")).is_in(known).fill_null(False).mean())
        .item()
        for name in names
    }
    return max((name for name in names if fits[name] >= 0.5), key=fits.__getitem__, default=None)


def _suggested_name(attributes: pl.DataFrame) -> str | None:
    names = filled_columns(attributes)
    alike = (name for name in names if {"name", "nome", "nom"} & set(cells.words(name)))
    return next(iter(spelled(names, NAME)), None) or next(alike, None)


def column_called(layer: Layer, name: str) -> str | None:
    names = columns_of(layer.attributes)
    return name if name in names else next((n for n in names if n.lower() == name.lower()), None)


def _chosen(file: str, layers: list[Layer], choice: LayerChoice) -> list[Layer]:
    """The layer that was named, or else all that have the attributes that were named."""
    if choice.layer:
        names = ", ".join(layer.name for layer in layers)
        if not (layers := [each for each in layers if each.name.lower() == choice.layer.lower()]):
            raise ParamError({"layer": f"{file} has no layer {choice.layer!r}. It has: {names}."})
    wanted = [("category", choice.category), ("name", choice.name)]
    for key, name in wanted + [("filters", name) for name in choice.filters]:
        if not name:
            continue
        names = ", ".join(
            dict.fromkeys(n for each in layers for n in filled_columns(each.attributes))
        )
        if not (layers := [each for each in layers if column_called(each, name)]):
            raise ParamError({key: f"{file} has no attribute {name!r}. It has: {names or 'none'}."})
    return layers


def crs_of(file: str, layer: Layer, answer: str | None) -> str:
    if layer.crs not in (None, WGS84):
        return str(layer.crs)
    if shapes.are_degrees(layer.shapes):
        return answer if answer and not layer.crs and pyproj.CRS(answer).is_geographic else WGS84
    if answer:
        return answer
    x, y = shapely.get_coordinates(layer.shapes)[0]
    raise ParamError(
        {
            "crs": f"Positions in {file}, such as {x:.7g}, {y:.7g}, are not degrees. Which "
            "coordinate system are they in? Give a code such as EPSG:32736."
        }
    )


def _read(
    file: str, layer: Layer, choice: LayerChoice, report: PoiReport, several: bool
) -> pl.DataFrame:
    kept = np.ones(len(layer.shapes), bool)
    for key, values in choice.filters.items():
        column = layer.attributes[str(column_called(layer, key))].fill_null("").str.to_lowercase()
        kept &= column.is_in([value.strip().lower() for value in values]).to_numpy()
    rows = layer.attributes.filter(kept)

    def values_of(name: str | None) -> pl.Series:
        return rows[name] if name else pl.repeat(None, len(rows), dtype=pl.String, eager=True)

    def found(spellings: str) -> pl.Series:
        return values_of(next(iter(spelled(columns_of(rows), spellings)), None))

    names = values_of(
        column_called(layer, choice.name) if choice.name else _suggested_name(layer.attributes)
    )

    def notes(reasons: dict[int, str]) -> list[Note]:
        where = f"{layer.name}, {layer.unit}" if several else layer.unit
        return [
            Note(
                feature=f"{where} {rows[LINE][row]}" + (f" ({names[row]})" if names[row] else ""),
                reason=reason,
            )
            for row, reason in reasons.items()
        ]

    in_degrees = shapes.in_degrees(layer.shapes[kept], crs_of(file, layer, choice.crs))
    geometry, repairs, faults = shapes.checked(in_degrees)
    attribute = (
        column_called(layer, choice.category)
        if choice.category
        else _suggested_category(layer.attributes)
    )
    attribute = None if choice.fixed_category else attribute
    categories, otherwise = values_of(attribute), choice.fixed_category or layer.name
    blanks = categories.is_null().arg_true().to_list() if attribute else []
    seasons, bad_seasons = _checked_texts(found(SEASON), check_season, "a season")
    hours, bad_hours = _checked_texts(found(HOURS), check_hours, "hours")
    unnamed = dict.fromkeys(blanks, f"has no {attribute}, and takes the category {otherwise!r}")
    for reasons in (repairs, unnamed, bad_seasons, bad_hours):
        report.repaired += notes({row: why for row, why in reasons.items() if row not in faults})
    report.skipped += notes(faults)
    report.features += len(kept)
    report.filtered_out += len(kept) - len(rows)
    report.kept += len(rows) - len(faults)
    return pl.DataFrame(
        {
            "name": names,
            "category": categories.fill_null(otherwise),
            "geometry": pl.Series(shapely.to_wkb(geometry).tolist(), dtype=pl.Binary),
            "season": seasons,
            "hours": hours,
            **{name: _dates(file, found(words), rows[LINE]) for name, words in VALID.items()},
        }
    ).filter(~np.isin(np.arange(len(rows)), list(faults)))


def _checked_texts(
    texts: pl.Series, check: Callable[[str], str | None], what: str
) -> tuple[pl.Series, dict[int, str]]:
    usable = {}
    for text in texts.drop_nulls().unique():
        try:
            usable[text] = check(text)
        except InputError:
            usable[text] = None
    checked = texts.replace(usable) if usable else texts
    return checked, {
        row: f"is always available, since {texts[row][:60]!r} cannot be read as {what}"
        for row in (texts.is_not_null() & checked.is_null()).arg_true()
    }


def _dates(file: str, written: pl.Series, lines: pl.Series) -> pl.Series:
    if not written.count():
        return written.cast(pl.Date)
    order, *rivals = orders.possible([written])
    parsed = times.parse(written, None if rivals else order)
    dates = parsed["local"].dt.date().fill_null(parsed["utc"].dt.date())
    iso = written.str.extract(r"^(\d{4}-\d\d-\d\d)").str.to_date("%F", strict=False)
    dates = iso.fill_null(dates)  # A dam can be older than any track.
    if len(bad := (written.is_not_null() & dates.is_null()).arg_true()):
        raise InputError(
            f"{file}, row {lines[bad[0]]}: {written.name} {written[bad[0]][:40]!r} is not a date, "
            "or is ambiguous. Write dates as 2024-03-31."
        )
    return dates
