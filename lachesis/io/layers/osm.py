"""What OpenStreetMap's tags say that a feature is."""

import polars as pl

from lachesis.io.rows.table import LINE

# GDAL's other two layers are relations, such as bus routes, which are not places.
LAYERS = ("points", "lines", "multipolygons")
# GDAL's faster index needs ids in order, which files from editors and from Overpass do not have.
OPTIONS = {"TAGS_FORMAT": "JSON", "USE_CUSTOM_INDEXING": "NO"}
# The first of these keys that a feature has gives its category.
KEYS = (
    *("amenity", "shop", "leisure", "tourism", "office", "water", "waterway", "natural"),
    *("landuse", "railway", "aeroway", "highway", "man_made", "building"),
)


def tags(attributes: pl.DataFrame) -> pl.DataFrame:
    """The telling tags as columns, and a `category` drawn from them."""
    wanted = ("name", *KEYS, "opening_hours", "maxspeed")
    others = pl.col("other_tags").str.json_decode(pl.Struct(dict.fromkeys(wanted, pl.String)))
    table = attributes.with_columns(others).select(
        LINE,
        *(key if key in attributes else pl.col("other_tags").struct.field(key) for key in wanted),
    )
    return table.with_columns(category=pl.coalesce(map(_category, KEYS)))


def _category(key: str) -> pl.Expr:
    value = pl.col(key).replace("no", None)
    if key in ("shop", "office"):
        return pl.when(value.is_not_null()).then(pl.lit(key))
    residential = "residential road" if key == "highway" else "residential area"
    return value.replace({"yes": key, "residential": residential})
