from dataclasses import replace
from enum import StrEnum

from pydantic import Field

from apps.runs.forms import controls
from lachesis.analyses.declaration import Params
from tests.toy_analysis import NORTHMOST


class Season(StrEnum):
    WET = "wet"
    DRY = "dry"


class Varied(Params):
    reach_m: float | None = Field(None, gt=20, le=100, title="Reach", description="How far.")
    season: Season = Season.DRY
    at_night: bool = True
    note: str


def test_each_kind_of_parameter_gets_its_control():
    reach, season, at_night, note = controls(replace(NORTHMOST, params=Varied), {"at_night": False})
    assert (reach.title, reach.help, reach.default) == ("Reach", "How far.", None)
    assert (reach.units, reach.ladder) == ({"m": 1, "km": 1_000}, [30, 50, 75, 100])
    assert (season.choices, season.default, season.ladder) == (["wet", "dry"], "dry", [])
    assert (at_night.title, at_night.type, at_night.default) == ("At night", "boolean", False)
    assert (note.type, note.default) == ("string", None)
