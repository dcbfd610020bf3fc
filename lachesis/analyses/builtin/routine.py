"""Routines: where a subject is at each time of the week, and which weeks were unusual."""

from typing import Annotated, Literal

import polars as pl
from pydantic import Field, field_validator

from lachesis.analyses.declaration import RESOLVED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.routines import tables as columns
from lachesis.routines.calendar import DAY_S, HOUR_S, WEEK_S, Calendar, Clock, Cycle

WhichClock = Annotated[
    Clock | None,
    Field(
        title="Clock",
        description="By the local clock, each place keeps the time of where it is, so a routine "
        "moves with its subject. A fixed one keeps the stated time zone everywhere. Automatic is "
        "local, unless no destination lies in the stated zone.",
    ),
]
AsGroup = Annotated[
    bool,
    Field(
        title="One model for the group",
        description="Learn from the whole group at once, in place of from each subject alone.",
    ),
]
Seed = Annotated[
    int, Field(ge=0, lt=2**31, title="Seed", description="The same seed gives the same result.")
]


class RoutineParams(Params):
    slot_s: int = Field(
        HOUR_S,
        ge=600,
        le=DAY_S,
        title="Length of a slot",
        description="The subject is at one place when each slot begins. It must divide a day.",
    )
    cycle: Cycle = Field(
        "week",
        title="What repeats",
        description="Each day of the week has its own routine, or weekdays and weekends do, or "
        "all days are alike.",
    )
    as_group: AsGroup = False
    members: list[str] | None = Field(
        None,
        min_length=1,
        max_length=10_000,
        title="Only these subjects",
        description="Their names or, on a server, their ids. Left empty, all are modelled.",
    )
    half_life_s: float = Field(
        3 * WEEK_S,
        ge=DAY_S,
        le=10**12,
        title="Memory",
        description="A week counts half as much once this much more has been recorded.",
    )
    clock: WhichClock = None
    position_error_m: float | None = Field(
        None,
        gt=0,
        le=100_000,
        title="Error of a stop's position",
        description="Decides how often neighbouring places are taken for each other. Left empty, "
        "it is how far stops scatter around their destinations.",
    )
    synthesis: Literal["markovian", "non-markovian"] = Field(
        "markovian",
        title="Synthesize weeks as",
        description="A Markovian week goes from place to place. A non-Markovian one draws each "
        "slot by itself, and so moves too often.",
    )
    synthesized_weeks: int = Field(4, ge=1, le=1000, title="Weeks to synthesize")
    seed: Seed = 0

    @field_validator("members", mode="before")
    @classmethod
    def _listed(cls, members: object) -> object:
        """As a command line gives them, too, and animals' numbers as they are."""
        if isinstance(members, str | int):
            members = str(members).split(",")
        return [str(each).strip() for each in members] if isinstance(members, list) else members

    @field_validator("slot_s")
    @classmethod
    def _divides_a_day(cls, slot_s: int) -> int:
        if DAY_S % slot_s or slot_s % 60:
            raise ValueError("Choose whole minutes that divide a day, such as 15, 30 or 120")
        return slot_s


def compute(params: RoutineParams, tables: Tables) -> Tables:
    from lachesis.routines.history import on_clock
    from lachesis.routines.routes import routes_of
    from lachesis.routines.sites import Sites, position_error_m
    from lachesis.routines.study import Study

    is_member = pl.col("subject").is_in(params.members) if params.members else True
    visits, trips = tables["visits"].filter(is_member), tables["trips"].filter(is_member)
    destinations, clock = on_clock(tables["destinations"], params.clock)
    error_m = params.position_error_m or position_error_m(visits, destinations)
    study = Study(
        Sites.of(destinations, error_m),
        Calendar(params.slot_s, params.cycle),
        clock,
        params.half_life_s,
        params.synthesized_weeks,
        params.synthesis == "markovian",
        params.seed,
    )
    # A group has a row of `routines` even with no stops, and so can say what went wrong.
    is_nobody = bool(params.members) and visits.is_empty()
    found = study.of_all(visits, destinations, group=params.as_group or is_nobody)
    if absent := set(params.members or ()).difference(visits["subject"]):
        # No error, or deleting a member would stop every later update of the map.
        note = f"No stops were found for {len(absent):,} of the subjects that were chosen."
        more = pl.lit("On a server, choose them by id.") if is_nobody else pl.col("note")
        notes = pl.concat_str(pl.lit(note), more, separator=" ", ignore_nulls=True)
        found["routines"] = found["routines"].with_columns(note=notes)
    found["routes"] = routes_of(trips)
    return found | resolved(params, position_error_m=error_m, clock=clock)


def resolved(params: Params, **used: float | str) -> dict[str, pl.DataFrame]:
    """The table of those values that were left to the data, if any were."""
    chosen = {name: value for name, value in used.items() if getattr(params, name) is None}
    return {RESOLVED: columns.about(None, pl.DataFrame(chosen))} if chosen else {}


ROUTINE = Analysis(
    name="routine",
    question="What is a typical week?",
    method="Routines were modelled over recurring intervals of local time, after Hariharan and "
    "Toyama (2004), with counts shrunk towards those of like hours and weighted towards recent "
    "weeks, and each week was scored by a model that had not seen it.",
    version=2,
    params=RoutineParams,
    scope=Scope.PROJECT,
    takes=("visits", "destinations", "trips"),
    gives=(
        Output("weeks", "Weeks", Kind.TABLE, columns.WEEKS),
        Output("synthesized", "Synthesized weeks", Kind.TABLE, columns.SYNTHESIZED),
        Output("routines", "Routines", Kind.TABLE, columns.ROUTINES),
        Output("routine_slots", "Slots of each week", Kind.TABLE, columns.SLOTS),
        Output("whereabouts", "Where at each hour", Kind.TABLE, columns.WHEREABOUTS),
        Output("transitions", "Transitions", Kind.TABLE, columns.TRANSITIONS),
        Output("time_by_weekday", "Time by weekday", Kind.TABLE, columns.BY_WEEKDAY),
        Output("time_by_month", "Time by month", Kind.TABLE, columns.BY_MONTH),
        Output("routine_scores", "Routine scorecard", Kind.TABLE, columns.SCORES),
        Output("realism", "Realism of synthesized weeks", Kind.TABLE, columns.REALISM),
        Output("routine_models", "Fitted routines", Kind.TABLE, columns.MODELS, internal=True),
        Output("routes", "Own paths", Kind.TABLE, columns.ROUTES, internal=True),
    ),
    compute=compute,
)
