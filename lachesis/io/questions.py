"""What a file may leave open, and how it is asked and answered."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from shlex import quote
from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from lachesis.errors import InputError
from lachesis.io.rows.spellings import ROLES
from lachesis.io.rows.zones import zone_named

DateOrder = Literal["dmy", "mdy", "ymd"]
UpAxis = Literal["x", "y", "z", "-x", "-y", "-z", "none"]
AccelerationUnit = Literal["m/s2", "g", "mg"]
RotationUnit = Literal["rad/s", "deg/s"]
Key = Literal[
    "timezone",
    "crs",
    "date_order",
    "columns",
    "started",
    "up_axis",
    "acceleration_unit",
    "rotation_unit",
]
# These are of one recording, and say nothing of the next file with its layout.
NOT_REMEMBERED = ("started", "up_axis")

OPTIONS = {
    "timezone": "--timezone",
    "crs": "--crs",
    "date_order": "--date-order",
    "columns": "--column ROLE=NAME",
}


class Answers(BaseModel):
    """Settles what a file leaves open. What the file states wins.

    `columns` maps a role to a column's name, or to "" if no column has that role.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    timezone: str | None = None
    crs: str | None = None
    date_order: DateOrder | None = None
    columns: dict[str, str] | None = None
    # Of sensor recordings.
    started: str | None = None
    up_axis: UpAxis | None = None
    acceleration_unit: AccelerationUnit | None = None
    rotation_unit: RotationUnit | None = None

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_unanswered(cls, value: object) -> object:
        value = value.isoformat() if isinstance(value, date) else value
        return (value.strip() if isinstance(value, str) else value) or None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return name and zone_named(name)

    @field_validator("started")
    @classmethod
    def _a_moment(cls, text: str | None) -> str | None:
        if text is None:
            return None
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            raise ValueError(f"{text!r} is not like 2024-06-15 or 2024-06-15T08:30:00.") from None
        if not 1971 <= moment.year < 2200:
            raise ValueError(f"No recording was made in the year {moment.year}.")
        return (moment if len(text) > len("2024-06-15") else moment.date()).isoformat()

    @field_validator("crs")
    @classmethod
    def _known_crs(cls, name: str | None) -> str | None:
        if name is None:
            return None
        import pyproj

        name = f"EPSG:{name}" if name.isdigit() else name
        try:
            # PROJ strings and WKT can name grid files, so only registered codes are taken.
            crs = pyproj.CRS.from_authority(*name.upper().replace(" ", "").split(":"))
        except (TypeError, pyproj.exceptions.CRSError):
            raise ValueError(
                f"{name!r} is not a known coordinate system. Give a code such as EPSG:32612."
            ) from None
        if not (crs.is_projected or crs.is_geographic):
            raise ValueError(f"{name} ({crs.name}) does not describe positions on a map.")
        return crs.to_string()

    @field_validator("columns")
    @classmethod
    def _known_roles(cls, columns: dict[str, str] | None) -> dict[str, str] | None:
        for role, name in (columns or {}).items():
            if "\0" in name:
                raise ValueError(f"{name!r} is not a column's name.")
            if role not in ROLES:
                raise ValueError(f"{role!r} is not a role. The roles are {', '.join(ROLES)}.")
        return columns


class Choice(BaseModel, defer_build=True):
    value: str
    label: str


class Question(BaseModel, defer_build=True):
    """`suggested` is the likeliest answer. For "columns", `choices` are the file's columns."""

    key: Key
    text: str
    choices: list[Choice] = []
    suggested: str | dict[str, str] | None = None
    with_time: bool = False  # whether "started" needs the time of day as well as the date

    def as_option(self) -> str:
        example = self.suggested
        if isinstance(example, dict):
            example = " ".join(f"--column {quote('='.join(pair))}" for pair in example.items())
        option = OPTIONS.get(self.key, f"--answer {self.key}={self._form()}")
        return f"Use {option}" + (f" (perhaps {example})." if example else ".")

    def as_keyword(self) -> str:
        given = f"{self.key}={self._form() and repr(self._form())}"
        return f"Pass {given}" + (f" (perhaps {self.suggested!r})." if self.suggested else ".")

    def _form(self) -> str:
        if self.key == "started":
            return "YYYY-MM-DD" + "THH:MM:SS" * self.with_time
        return "" if self.key in OPTIONS else "|".join(choice.value for choice in self.choices)


class InputRequest(BaseModel, defer_build=True):
    """The questions about one file. Files with the same `layout` can share their answers."""

    file: str
    layout: str
    questions: list[Question]
    header: list[str]
    rows: list[list[str]]


class NeedsInput(InputError):
    """The file can be read once its questions are answered."""

    def __init__(self, request: InputRequest) -> None:
        super().__init__(request)
        self.request = request
        # How to answer depends on the interface, which may say so here.
        self.hint: Callable[[Question], str] | None = None

    def __str__(self) -> str:
        asked = (
            f"{each.text} {self.hint(each)}" if self.hint else each.text
            for each in self.request.questions
        )
        return f"{self.request.file}: {' '.join(asked)}"


@contextmanager
def hinting(hint: Callable[[Question], str]) -> Iterator[None]:
    try:
        yield
    except NeedsInput as question:
        question.hint = hint
        raise
