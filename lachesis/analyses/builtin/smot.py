"""SMoT stops: where a track keeps turning."""

from typing import Literal

from pydantic import Field

from lachesis.analyses.builtin.stays import HALF_THE_EQUATOR_M, STOPS, MaxGap, MinDuration
from lachesis.analyses.declaration import RESOLVED, Analysis, Params, Scope, Tables


class SmotParams(Params):
    variant: Literal["ddb", "db"] = Field(
        "ddb",
        title="Variant",
        description="DDB-SMoT needs sharp turns and short steps. DB-SMoT looks at turns alone, "
        "and so takes winding travel for a stop.",
    )
    min_turn_deg: float = Field(
        90,
        title="Smallest turn",
        description="A change of heading this sharp is a sign of lingering.",
        ge=0,
        le=180,
    )
    max_step_m: float | None = Field(
        None,
        title="Longest step",
        description="In DDB-SMoT, a longer step between two fixes ends a stop. Left empty, it "
        "is from 30 m to 500 m, to suit the time between fixes.",
        gt=0,
        le=HALF_THE_EQUATOR_M,
    )
    max_straight_fixes: int | None = Field(
        None,
        title="Straight fixes allowed",
        description="How many fixes in a row may lack a turn inside a stop. Left empty, it is a "
        "minute's worth and at least four, or one if fixes are over five minutes apart.",
        ge=0,
        le=1_000_000,
    )
    min_duration_s: MinDuration = None
    max_gap_s: MaxGap = None


def compute(params: SmotParams, tables: Tables) -> Tables:
    from lachesis.stops.smot import find_smot_stops

    stays, chosen = find_smot_stops(tables["fixes"], **dict(params))
    return {"stays": stays} | ({RESOLVED: chosen} if chosen.width > 1 else {})


ANALYSIS = Analysis(
    name="smot",
    question="Where did they linger?",
    method="Stops were found as clusters of sharp turns, with a limit on step length (DDB-SMoT; "
    "Sun 2016) or without (DB-SMoT; Rocha et al. 2010), and placed at their medoids.",
    version=1,
    params=SmotParams,
    scope=Scope.SUBJECT,
    takes=("fixes",),
    gives=(STOPS,),
    compute=compute,
)
