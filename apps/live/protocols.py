"""What devices send, as fixes in SI units."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
)

from apps.tracks.models import NAME_LENGTH
from lachesis.errors import InputError

MAX_BATCH_FIXES = 10_000
KNOT_MPS = 1_852 / 3_600
GPS_BEGAN = datetime(1980, 1, 6, tzinfo=UTC)
_ZONELESS = re.compile(r"[\d-]{10}[T ][\d:.]+")

Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$"
    ),
]


class NoFix(InputError):
    """A phone's message holds no usable time and position, however often it is sent."""


class LiveFix(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    time: AwareDatetime = Field(
        ge=GPS_BEGAN,
        lt=datetime(2200, 1, 1, tzinfo=UTC),
        description="ISO 8601 with a zone, or seconds or milliseconds since 1970.",
    )
    lon: float = Field(ge=-180, le=180)
    lat: float = Field(ge=-90, le=90)
    subject: Name | None = None
    device: Name | None = None
    altitude_m: float | None = None
    speed_mps: float | None = Field(None, ge=0)
    heading_deg: float | None = Field(None, ge=0, le=360)
    accuracy_m: float | None = Field(None, ge=0)
    occupied: bool | None = None

    @field_validator("time")
    @classmethod
    def _in_utc(cls, time: datetime) -> datetime:
        """PostgreSQL refuses an offset of 16 hours or more."""
        return time.astimezone(UTC)


class LiveBatch(BaseModel):
    fixes: list[LiveFix] = Field(max_length=MAX_BATCH_FIXES, fail_fast=True)


def batch(body: bytes) -> list[LiveFix]:
    try:
        return LiveBatch.model_validate_json(body).fixes
    except ValidationError as invalid:
        raise InputError(f"{_explained(invalid)} Nothing was stored.") from None


def owntracks(message: Mapping[str, Any]) -> list[LiveFix]:
    """The app also posts its regions, cards and status, which hold no fix."""
    if message.get("_type") == "encrypted":
        raise InputError("OwnTracks is encrypting its messages. Clear its encryption key.")
    if message.get("_type") != "location":
        return []
    return _from_phone(
        time=message.get("tst"),
        lon=message.get("lon"),
        lat=message.get("lat"),
        altitude_m=_number(message.get("alt")),
        speed_mps=_size(message.get("vel"), 1 / 3.6),
        heading_deg=_size(message.get("cog")),
        accuracy_m=_size(message.get("acc")),
    )


def traccar_json(message: Mapping[str, Any]) -> list[LiveFix]:
    """Traccar Client 9, whose heartbeats may have no position."""
    location = message.get("location")
    if not isinstance(location, dict):
        raise InputError("The message has no location.")
    if not isinstance(coords := location.get("coords"), dict):
        return []
    return _from_phone(
        time=location.get("timestamp"),
        lon=coords.get("longitude"),
        lat=coords.get("latitude"),
        altitude_m=_number(coords.get("altitude")),
        speed_mps=_size(coords.get("speed")),
        heading_deg=_size(coords.get("heading")),
        accuracy_m=_size(coords.get("accuracy")),
    )


def traccar_query(fields: Mapping[str, Any]) -> list[LiveFix]:
    """The OsmAnd protocol, as Traccar defines it.

    `speed` is in knots, so the OsmAnd app's own m/s must come as `speed_mps`. `hdop` is left out,
    because that app puts metres in it.
    """
    lat, _, lon = fields.get("location", "").partition(",")
    lat, lon = fields.get("lat", lat), fields.get("lon", lon)
    if not (lat or lon) or fields.get("valid", "1").lower() not in ("1", "true"):
        return []
    time = fields.get("timestamp") or datetime.now(UTC)
    if isinstance(time, str) and _ZONELESS.fullmatch(time):
        time += "Z"
    in_knots = "speed_mps" not in fields
    return _from_phone(
        time=time,
        lon=lon,
        lat=lat,
        altitude_m=_number(fields.get("altitude")),
        speed_mps=_size(fields.get("speed"), KNOT_MPS) if in_knots else _size(fields["speed_mps"]),
        heading_deg=_size(fields.get("bearing", fields.get("heading"))),
        accuracy_m=_size(fields.get("accuracy")),
    )


def _from_phone(heading_deg: float | None, **fields: Any) -> list[LiveFix]:
    try:
        return [LiveFix(heading_deg=heading_deg and heading_deg % 360, **fields)]
    except ValidationError as invalid:
        raise NoFix(_explained(invalid)) from None


def _number(value: Any) -> float | None:
    """A reading that is no number is missing, and no reason to lose the fix."""
    try:
        return float(value) if abs(float(value)) < 1e9 else None
    except (TypeError, ValueError, OverflowError):
        return None


def _size(value: Any, unit: float = 1) -> float | None:
    """Phones send -1 for what they do not know."""
    number = _number(value)
    return None if number is None or number < 0 else number * unit


def _explained(invalid: ValidationError) -> str:
    error = invalid.errors()[0]
    where = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in error["loc"])
    if error["type"] == "extra_forbidden":
        return f"{where[1:80]} is not known. A fix may have: {', '.join(LiveFix.model_fields)}."
    if not where:
        return f'{error["msg"]}. Send {{"fixes": [{{"time", "lon", "lat"}}, …]}} as JSON.'
    return f"{where[1:]}: {error['msg']}."
