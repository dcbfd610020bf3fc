"""The SMoT family of stop detectors: by turns and steps, by speed, or by POIs."""

from typing import Literal

import polars as pl
from pydantic import Field

from lachesis.analyses.builtin.stays import HALF_THE_EQUATOR_M, STOPS, MaxGap, MinDuration
from lachesis.analyses.declaration import RESOLVED, Analysis, Params, Scope, Tables
from lachesis.errors import InputError

MAX_BUFFER_M = 100_000


class SmotParams(Params):
    variant: Literal["ddb", "db", "cb", "ib"] = Field(
        "ddb",
        title="Variant",
        description="DDB-SMoT needs turns and short steps. DB-SMoT looks at turns alone, CB-SMoT "
        "at speed, and IB-SMoT at time spent inside POIs.",
    )
    min_turn_deg: float | None = Field(
        None,
        title="Smallest turn",
        description="In DDB- and DB-SMoT, a change of heading this sharp is a sign of lingering. "
        "Left empty, it is 90°, or 30° for DDB-SMoT on a long track.",
        ge=0,
        le=180,
    )
    max_step_m: float | None = Field(
        None,
        title="Longest step",
        description="In DDB-SMoT, a longer step between two fixes ends a stop. Left empty, it "
        "is from 30 m to 500 m, to suit the subject's own steps.",
        gt=0,
        le=HALF_THE_EQUATOR_M,
    )
    max_straight_fixes: int | None = Field(
        None,
        title="Straight fixes allowed",
        description="In DDB- and DB-SMoT, how many fixes in a row may lack a turn inside a stop. "
        "Left empty, it is from one to a minute's worth, to suit the time between fixes.",
        ge=0,
        le=1_000_000,
    )
    span_s: float | None = Field(
        None,
        title="Time of a step",
        description="In DDB- and DB-SMoT, steps and turns are measured between fixes this far "
        "apart, or with 0 from each to the next. Left empty, it is 15 minutes for DDB-SMoT on a "
        "long track of dense fixes, and otherwise 0.",
        ge=0,
        le=86_400,
    )
    path_m: float | None = Field(
        None,
        title="Distance along the path",
        description="In CB-SMoT, a fix is slow if the track this far either side of it took as "
        "long as the shortest stop. Left empty, it is 100 m.",
        gt=0,
        le=HALF_THE_EQUATOR_M,
    )
    buffer_m: float | None = Field(
        None,
        title="Buffer around POIs",
        description="In IB-SMoT, a fix this near a point or a line is inside it. Left empty, it "
        "is 50 m.",
        gt=0,
        le=MAX_BUFFER_M,
    )
    min_duration_s: MinDuration = None
    max_gap_s: MaxGap = None


def stopping_places(tables: Tables) -> pl.DataFrame:
    """The POIs, without those that count for nothing, such as a park's boundary."""
    from lachesis.activities.starters import activities_of
    from lachesis.activities.tables import IGNORE

    pois = tables["pois"]
    return pois.filter(activities_of(pois["category"], tables["categories"]) != IGNORE)


def compute(params: SmotParams, tables: Tables) -> Tables:
    fixes, times = tables["fixes"], params.model_dump(include={"min_duration_s", "max_gap_s"})
    if params.variant == "cb":
        from lachesis.stops.cb_smot import find_slow_stops

        stays, chosen = find_slow_stops(fixes, path_m=params.path_m, **times)
    elif params.variant == "ib":
        from lachesis.stops.ib_smot import find_poi_stops

        if (pois := stopping_places(tables)).is_empty():
            raise InputError(
                "IB-SMoT finds stops inside POIs, and there are none to use. Add some, or choose "
                "another variant."
            )
        stays, chosen = find_poi_stops(fixes, pois, buffer_m=params.buffer_m, **times)
    else:
        from lachesis.stops.smot import find_smot_stops

        stays, chosen = find_smot_stops(fixes, **params.model_dump(exclude={"path_m", "buffer_m"}))
    return {"stays": stays} | ({RESOLVED: chosen} if chosen.width > 1 else {})


ANALYSIS = Analysis(
    name="smot",
    question="Where did they linger?",
    method="Stops were found by a SMoT method, as clusters of turns with short steps (ddb; Sun "
    "2016), of turns alone (db; Rocha et al. 2010) or of slow fixes (cb; Palma et al. 2008), or as "
    "runs inside points of interest (ib; Alvares et al. 2007), and placed at their medoids.",
    version=3,
    params=SmotParams,
    scope=Scope.SUBJECT,
    takes=("fixes", "pois", "categories"),
    gives=(STOPS,),
    compute=compute,
    needs=lambda params, table: table == "fixes" or params.variant == "ib",
)
