"""Stays: where a subject kept within a distance for long enough."""

from typing import Annotated, Literal

from pydantic import Field

from lachesis.analyses.declaration import RESOLVED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.stops.table import STAYS

HALF_THE_EQUATOR_M = 20_000_000
# Longer than any track, so that a limit can be switched off.
FOREVER_S = 10**12

MinDuration = Annotated[
    float | None,
    Field(
        title="Shortest stop",
        description="Briefer pauses are part of a trip. Left empty, it is 10 minutes, or long "
        "enough to hold three fixes where they are further apart.",
        gt=0,
        le=FOREVER_S,
    ),
]
MaxGap = Annotated[
    float | None,
    Field(
        title="Longest gap",
        description="A stop carries on through this long without a fix, if the subject turns up "
        "in the same place. Left empty, it is 24 hours, or up to 36 for daily fixes.",
        gt=0,
        le=FOREVER_S,
    ),
]

STOPS = Output("stays", "Stops", Kind.STAYS, STAYS)


class StayParams(Params):
    roaming_m: float | None = Field(
        None,
        title="Roaming distance",
        description="How far the subject may stray during one stop. Left empty, it is 200 m "
        "across, or a radius of 100 m.",
        gt=0,
        le=HALF_THE_EQUATOR_M,
    )
    min_duration_s: MinDuration = None
    max_gap_s: MaxGap = None
    rule: Literal["diameter", "radius"] = Field(
        "diameter",
        title="Measure the distance as",
        description="A diameter holds between any two fixes of a stop. A radius is measured from "
        "its first fix, as in trackintel and scikit-mobility; use it to compare with them.",
    )


def compute(params: StayParams, tables: Tables) -> Tables:
    from lachesis.stops.stays import find_stays

    stays, chosen = find_stays(tables["fixes"], **dict(params))
    return {"stays": stays} | ({RESOLVED: chosen} if chosen.width > 1 else {})


ANALYSIS = Analysis(
    name="stays",
    question="Where did they stop?",
    method="Stays were found as runs of fixes that kept within a roaming distance for a minimum "
    "time (Hariharan and Toyama 2004; Li et al. 2008), and placed at their medoids.",
    version=1,
    params=StayParams,
    scope=Scope.SUBJECT,
    takes=("fixes",),
    gives=(STOPS,),
    compute=compute,
)
