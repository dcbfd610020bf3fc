"""What a file may leave open, and how it is asked and answered."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, field_validator

from lachesis.errors import InputError
from lachesis.io.tables.spellings import ROLES
from lachesis.io.tables.zones import zone_named

DateOrder = Literal["dmy", "mdy"]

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

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_unanswered(cls, value: object) -> object:
        return (value.strip() if isinstance(value, str) else value) or None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        return name and zone_named(name)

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
        for role in columns or {}:
            if role not in ROLES:
                raise ValueError(f"{role!r} is not a role. The roles are {', '.join(ROLES)}.")
        return columns


class Choice(BaseModel, defer_build=True):
    value: str
    label: str


class Question(BaseModel, defer_build=True):
    """`suggested` is the likeliest answer. For "columns", `choices` are the file's columns."""

    key: Literal["timezone", "crs", "date_order", "columns"]
    text: str
    choices: list[Choice] = []
    suggested: str | dict[str, str] | None = None

    def hint(self) -> str:
        if isinstance(self.suggested, dict) and self.suggested:
            example = " ".join(f"--column {role}={name}" for role, name in self.suggested.items())
            return f"Use {OPTIONS[self.key]} (perhaps {example})."
        perhaps = f" (perhaps {self.suggested})" if self.suggested else ""
        return f"Use {OPTIONS[self.key]}{perhaps}."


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

    def __str__(self) -> str:
        asked = " ".join(f"{each.text} {each.hint()}" for each in self.request.questions)
        return f"{self.request.file}: {asked}"
