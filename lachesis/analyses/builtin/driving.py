"""Each drive's profile, apart from `events` so that a new speed limit trains nothing again."""

from pydantic import Field, field_validator

from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.telematics.profiles import tables as columns

KMH_PER_MPS = 3.6


class HoursParams(Params):
    max_driving_s: float = Field(
        4.5 * 3600,
        ge=60,
        le=7 * 86_400,
        title="Longest driving without a rest",
        description="Driving beyond this is overtime. The default is the EU's, for lorries.",
    )
    min_rest_s: float = Field(
        45 * 60,
        ge=60,
        le=7 * 86_400,
        title="Shortest rest",
        description="A break this long between drives starts the count again.",
    )


class DrivingParams(HoursParams):
    speed_limit_kmh: float | None = Field(
        None,
        ge=1,
        le=400,
        title="Speed limit",
        description="In km/h. It holds wherever no imported road gives one.",
    )
    speeding_margin_kmh: float = Field(
        5, ge=0, le=100, title="Allowance", description="In km/h above the limit."
    )
    long_stop_s: float = Field(
        300,
        ge=30,
        le=6 * 3600,
        title="Long stop after a jolt",
        description="A stop this long, straight after a jolt and at no usual place, is a warning.",
    )
    timezone: str | None = Field(
        None,
        max_length=64,
        title="Time zone",
        description="The clock for night driving, such as Europe/Rome or +02:00. Left empty, each "
        "drive keeps the time of where it starts.",
    )

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        from lachesis.io.rows.zones import zone_named

        return name and zone_named(name.strip())


def compute_driving(params: DrivingParams, tables: Tables) -> Tables:
    from lachesis.telematics.profiles.drives import profile_drives
    from lachesis.telematics.profiles.hours import HoursRule
    from lachesis.telematics.profiles.speeding import Limits
    from lachesis.telematics.roads import Roads

    drives, events, motion, fixes, roads = (tables[name] for name in DRIVING.takes)
    limits = Limits(
        Roads(roads) if roads.height else None,
        params.speed_limit_kmh and params.speed_limit_kmh / KMH_PER_MPS,
        params.speeding_margin_kmh / KMH_PER_MPS,
    )
    hours = HoursRule(params.max_driving_s, params.min_rest_s)
    return profile_drives(
        drives, events, motion, fixes, limits, hours, params.long_stop_s, params.timezone
    )


DRIVING: Analysis[DrivingParams] = Analysis(
    name="driving",
    question="How did they drive?",
    method="Each drive was described by its events per 100 km, its smoothness, and its time at "
    "night, above the speed limit and beyond the limit on driving hours.",
    version=1,
    params=DrivingParams,
    scope=Scope.SUBJECT,
    takes=("drives", "events", "motion", "fixes", "speed_limits"),
    gives=(
        Output("drive_profiles", "Profiles of drives", Kind.TABLE, columns.DRIVE_PROFILES),
        Output("speeding", "Speeding", Kind.POINTS, columns.SPEEDING),
        Output("warnings", "Warnings", Kind.POINTS, columns.WARNINGS),
    ),
    compute=compute_driving,
)
