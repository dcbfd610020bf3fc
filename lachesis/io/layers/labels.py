"""Tables of people's labels, from a path or a table. Later rows overrule earlier ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from lachesis.io.layers import given
from lachesis.io.layers.checks import Findings, refuse
from lachesis.tables.labels import EVENTS, LABELS, MODES, ROLES, UNKNOWN
from lachesis.telematics.modes.stated import as_mode

_EVENT_WORDS = {
    "brake": "braking hardbrake hardbraking harshbrake harshbraking",
    "acceleration": "accelerate accelerating hardacceleration harshacceleration",
    "left_turn": "left turnleft",
    "right_turn": "right turnright",
    "phone_handling": "phone phoneuse handling",
    "crash": "collision",
    "none": "nothing noevent nonevent falsealarm",
}
_ROLE_WORDS = {"driver": "drive driving drove", "passenger": "ride riding lift"}


@dataclass(frozen=True, kw_only=True)
class _Labels(Findings):
    choices: tuple[str, ...]
    as_value: Callable[[pl.Expr], pl.Expr]

    def values(self, name: str, rows: pl.DataFrame, column: str, end: pl.Series) -> pl.Series:
        words = rows[column]
        values = pl.select(self.as_value(pl.lit(words))).to_series()
        # Results that are given back with corrections still hold their unknowns.
        if (strange := values.is_null() & (words.str.to_lowercase() != UNKNOWN)).any():
            fault = f"{words.filter(strange)[0][:40]!r} is not one of {', '.join(self.choices)}"
            refuse(name, rows, strange, fault)
        refuse(name, rows, end.is_null(), "there is no end")
        return values


def _reader(
    kind: str, headers: str, choices: tuple[str, ...], as_value: Callable[[pl.Expr], pl.Expr]
) -> Callable[[Any, Mapping[str, Any]], pl.DataFrame]:
    needs = f"Labels need a CSV or xlsx table with the columns subject, start, end and {kind}."
    of = _Labels(
        f"{kind} {headers} value label type class", needs, choices=choices, as_value=as_value
    )

    def read(source: Any, answers: Mapping[str, Any]) -> pl.DataFrame:
        labels = given.checks(source, answers, of).rename({"time": "start", "activity": "value"})
        return labels.cast(LABELS)

    return read


def _spelling(words: Mapping[str, str]) -> Callable[[pl.Expr], pl.Expr]:
    meanings = {
        word: value
        for value, more in words.items()
        for word in (value.replace("_", ""), *more.split())
    }
    return lambda text: (
        text.str.to_lowercase()
        .str.replace_all("[^a-z]", "")
        .replace_strict(meanings, default=None, return_dtype=pl.String)
    )


mode_labels = _reader("mode", "transportmode transportationmode travelmode", MODES, as_mode)
event_labels = _reader("event", "eventtype manoeuvre maneuver", EVENTS, _spelling(_EVENT_WORDS))
role_labels = _reader("role", "occupant", ROLES, _spelling(_ROLE_WORDS))
