"""What an import form is told about a file of map layers, and what it answers."""

from pydantic import BaseModel, ConfigDict, Field, field_validator

from lachesis.io.questions import Answers


class Attribute(BaseModel, defer_build=True):
    name: str
    filled: int  # how many features have a value
    distinct: int
    commonest: dict[str, int]  # values as text, with their counts, the commonest first


class LayerDescription(BaseModel, defer_build=True):
    name: str
    features: int
    geometry_types: dict[str, int]
    crs: str | None  # None if the file states none
    needs_crs: bool  # it states none, and is not in degrees
    attributes: list[Attribute]
    suggested_category: str | None  # attributes' names
    suggested_name: str | None


class Description(BaseModel, defer_build=True):
    file: str
    format: str
    layers: list[LayerDescription]


class LayerChoice(BaseModel):
    """What to take from a file. Whatever is left out follows the file's suggestions."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    layer: str | None = Field(None, description="Left out, every layer is read.")
    category: str | None = Field(None, description="The attribute that gives the category.")
    fixed_category: str | None = Field(None, description="One category for every feature.")
    name: str | None = Field(None, description="The attribute that gives the name.")
    filters: dict[str, list[str]] = Field(
        default_factory=dict,
        description="The values to keep, by attribute, in any letter case. An empty value keeps "
        "the features that have none.",
    )
    crs: str | None = Field(None, description="Used only if the file states none.")

    @field_validator("layer", "category", "fixed_category", "name")
    @classmethod
    def _blank_is_left_out(cls, value: str | None) -> str | None:
        return value if value and value.strip() else None

    @field_validator("crs")
    @classmethod
    def _known_crs(cls, name: str | None) -> str | None:
        try:
            return Answers(crs=name).crs
        except ValueError:
            raise ValueError(
                f"{name!r} is not a map's coordinate system. Give a code such as EPSG:32612."
            ) from None


class Note(BaseModel, defer_build=True):
    feature: str  # such as "feature 12 (Mbyamiti)"
    reason: str


class PoiReport(BaseModel, defer_build=True):
    """`features` = `kept` + `filtered_out` + the length of `skipped`."""

    features: int = 0
    kept: int = 0
    filtered_out: int = 0
    repaired: list[Note] = []  # these are kept
    skipped: list[Note] = []
