"""What can be asked of the generator, through any interface."""

from collections.abc import Mapping
from datetime import date
from typing import Any, Literal, Self

from pydantic import Field, ValidationError

from lachesis.analyses.declaration import Params
from lachesis.errors import ParamError

# Southern Missouri, where the source's bears were tracked.
DEFAULT_ORIGIN = (-92.2, 36.9)
DEFAULT_START = date(2025, 5, 1)


class Settings(Params):
    preset: Literal["bear", "deer", "puma"] = Field(
        "bear", title="Preset", description="The animal, when there is no track to fit to."
    )
    subjects: int = Field(3, title="Animals", ge=1, le=1_000)
    days: float = Field(30, title="Days", gt=0, le=3_660)
    interval_s: int | None = Field(
        None,
        title="Time between fixes",
        description="Left empty, it is the fitted track's or the preset's.",
        ge=1,
        le=7 * 86_400,
    )
    noise_m: float = Field(
        5,
        title="GPS error",
        description="The standard deviation that is added east and north.",
        ge=0,
        le=10_000,
    )
    lon: float | None = Field(
        None,
        title="Longitude",
        description="With `lat`, the centre of random POIs. Left empty, it is the fitted track's.",
        ge=-180,
        le=180,
    )
    lat: float | None = Field(None, title="Latitude", ge=-90, le=90)
    start: date | None = Field(
        None,
        title="First day",
        description="Left empty, it is the fitted track's, or else 1 May 2025.",
        ge=date(1980, 1, 1),
        le=date(2100, 1, 1),
    )
    name: str = Field(
        "simulated",
        title="Name",
        description="Subjects are called this, and a number.",
        max_length=100,
    )
    seed: int = Field(0, title="Seed", description="The same seed gives the same tracks.", ge=0)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        if unknown := [key for key in values if key not in cls.model_fields]:
            choices = ", ".join(cls.model_fields)
            raise ParamError(dict.fromkeys(unknown, f"No such setting. Choose from: {choices}."))
        try:
            settings = cls.model_validate(values)
        except ValidationError as invalid:
            raise ParamError.explaining(invalid) from None
        if (settings.lon is None) != (settings.lat is None):
            raise ParamError({"lon": "Give both a longitude and a latitude, or neither."})
        if not (settings.name.strip() and settings.name.isprintable()):
            raise ParamError({"name": "Give a name in plain text."})
        return settings
