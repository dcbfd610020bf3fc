"""Tables for the browser: an object of columns, with times in milliseconds since 1970."""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl
from django.http import HttpResponse


def answer(content: Mapping[str, Any]) -> HttpResponse:
    return HttpResponse(_encoded(content), content_type="application/json")


def _encoded(value: Any) -> str:
    if isinstance(value, pl.DataFrame):
        plain = value.with_columns(pl.selectors.datetime().dt.epoch("us") / 1e3)
        return plain.select(pl.all().implode()).write_ndjson()
    if isinstance(value, Mapping):
        pairs = (f"{json.dumps(str(key))}:{_encoded(each)}" for key, each in value.items())
        return f"{{{','.join(pairs)}}}"
    return json.dumps(value, default=str, allow_nan=False)
