"""The JSON Schema of what the look-ahead endpoints answer."""

from typing import Any

import polars as pl

from lachesis.forecast.tables import PATHS, PREDICTIONS, SCORECARD, SUMMARY

Schema = dict[str, Any]

_TYPES = {pl.String: "string", pl.Float64: "number", pl.Int64: "integer", pl.Boolean: "boolean"}
_TIME = {"type": ["string", "null"], "format": "date-time"}
_ID = {"type": "string", "format": "uuid"}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _columns(columns: pl.Schema) -> dict[str, Schema]:
    return {
        name: _TIME if dtype == pl.Datetime else {"type": [_TYPES[type(dtype)], "null"]}
        for name, dtype in columns.items()
    }


def _rows(columns: pl.Schema, description: str) -> Schema:
    return {"type": "array", "items": _object(**_columns(columns)), "description": description}


_REGION = (
    "Nine real positions in ten lie in the ellipse about it, whose half axes are `major_m`, along "
    "`bearing_deg`, and `minor_m`."
)
_ABOUT = {"model": _ID, "method": {"type": "string"}, "horizon_s": {"type": "number"}}
_PATH = _rows(PATHS, f"The position `lead_s` after the fix at `time`. {_REGION}")
_PREDICTIONS = _rows(
    PREDICTIONS,
    f"The position `horizon_s` after the fix at `time`, `from_lon` and `from_lat`. {_REGION} "
    "`error_m` and `in_region` are null unless a fix came when it was due.",
)

FORECAST = _object(**_ABOUT, predictions=_PREDICTIONS, path=_PATH)
TRACK = _object(**_ABOUT, predictions=_PREDICTIONS, earlier=_TIME, later=_TIME)
PATH = _object(**_ABOUT, path=_PATH)
_MODEL = _object(
    id=_ID,
    finished=_TIME,
    reused_from=_ID | {"type": ["string", "null"]},
    file={"type": "string", "format": "uri"},
    **_columns(SUMMARY),
    scorecard=_rows(SCORECARD, "`relative_error` is the mean error ÷ that of staying put."),
)
_LINK = {"type": ["string", "null"], "format": "uri"}
MODELS = _object(
    count={"type": "integer"},
    next=_LINK,
    previous=_LINK,
    results={"type": "array", "items": _MODEL},
)
