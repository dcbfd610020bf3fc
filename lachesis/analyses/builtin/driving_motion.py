"""A vehicle's motion, and the trips by car. Labels of events and of roles change neither."""

from typing import Literal

from pydantic import Field

from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.tables.sensors import SENSORS
from lachesis.telematics.drives.tables import DRIVES
from lachesis.telematics.motion import tables as columns


class MotionParams(Params):
    alignment: Literal["tracked", "fused"] = Field(
        "tracked",
        title="Alignment",
        description="Tracked follows the phone's angle second by second, and reads slopes as a "
        "car's own sensors do. Fused is Sentiance's method: gravity from a filter that fuses the "
        "gyroscope, then one angle for as long as the phone stays put.",
    )


class DriveParams(Params):
    drive_pause_s: float = Field(
        300,
        ge=1,
        le=86_400,
        title="Longest halt within a drive",
        description="A longer halt ends one drive and starts another.",
    )


def compute_motion(params: MotionParams, tables: Tables) -> Tables:
    from lachesis.telematics.motion.finding import find_motion

    return find_motion(tables["fixes"], tables[SENSORS], params.alignment)


def compute_drives(params: DriveParams, tables: Tables) -> Tables:
    from lachesis.telematics.drives.finding import find_drives

    legs, motion, fixes = (tables[name] for name in FIND_DRIVES.takes)
    return {"drives": find_drives(legs, motion, fixes, params.drive_pause_s)}


def compute_car_signals(params: Params, tables: Tables) -> Tables:
    from lachesis.telematics.motion.car_signals import find_car_signals

    return find_car_signals(tables[SENSORS], tables["motion"])


FIND_MOTION = Analysis(
    name="motion",
    question="How did the vehicle move?",
    method="The phone's readings were levelled by gravity and turned to the angle that best "
    "matched the change of speed and speed × yaw rate, afresh whenever the phone moved (after "
    "Fontaine 2016). Without sensors, the same signals were derived from dense GPS.",
    version=1,
    params=MotionParams,
    scope=Scope.SUBJECT,
    takes=("fixes", SENSORS),
    gives=(
        Output("motion", "Vehicle motion", Kind.TABLE, columns.MOTION),
        Output("mounts", "Phone positions", Kind.TABLE, columns.MOUNTS),
    ),
    compute=compute_motion,
)

FIND_DRIVES: Analysis[DriveParams] = Analysis(
    name="drives",
    question="Which trips were by car?",
    method="Legs by car, and rides whose mode was in doubt, were joined across short halts into "
    "drives.",
    version=3,
    params=DriveParams,
    scope=Scope.SUBJECT,
    takes=("legs", "motion", "fixes"),
    gives=(Output("drives", "Drives", Kind.LINES, DRIVES),),
    compute=compute_drives,
)

LEARN_CAR_SIGNALS = Analysis(
    name="car-signals",
    question="What would the car's own sensors have read?",
    method="Where the car's signals were recorded beside the phone's, a stacked LSTM was trained, "
    "with random rotations of the phone, to correct the aligned signals step by step (after Zhang "
    "2019), and was used if it beat alignment alone on time left out.",
    version=2,
    params=Params,
    scope=Scope.PROJECT,
    takes=(SENSORS, "motion"),
    gives=(
        Output("car_signals", "The car's signals", Kind.TABLE, columns.CAR_SIGNALS),
        Output("car_scorecard", "Scorecard", Kind.TABLE, columns.CAR_SCORECARD),
    ),
    compute=compute_car_signals,
    kept_current=False,
    trains=lambda params: True,
)
