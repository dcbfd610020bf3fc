"""Transport modes, in two steps, so that a correction reads no fixes and cuts nothing again."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from lachesis.analyses.declaration import MODEL, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.analyses.models import Model
from lachesis.learning.files import MODEL_FILE
from lachesis.tables.labels import LABELS
from lachesis.tables.sensors import SENSORS
from lachesis.telematics.modes import tables as columns


class StretchParams(Params):
    pass


class ModeParams(Params):
    mode_network: Literal["statistics", "cnn", "none"] = Field(
        "statistics",
        title="Network for sensors",
        description="Where labelled legs have sensors, an LSTM over each window's statistics or "
        "over a 1-D CNN is tried beside gradient boosting, and the better one is used.",
    )


def compute_stretches(params: StretchParams, tables: Tables) -> Tables:
    from lachesis.telematics.modes.cutting import find_stretches
    from lachesis.telematics.modes.shaking import find_shakes
    from lachesis.telematics.modes.stated import stated_modes
    from lachesis.telematics.modes.waypoints import Steps, thin

    waypoints, shakes = thin(tables["fixes"]), find_shakes(tables[SENSORS])
    return {
        "waypoints": waypoints,
        "shakes": shakes,
        "stretches": find_stretches(Steps(waypoints), shakes, tables["stays"], tables["moves"]),
        "stated_modes": stated_modes(tables["fixes"], tables[SENSORS]),
    }


def compute_modes(params: ModeParams, tables: Tables) -> Tables:
    from lachesis.telematics.modes.judging import Recorded
    from lachesis.telematics.modes.legs import find_legs
    from lachesis.telematics.modes.waypoints import Steps

    recorded = Recorded(Steps(tables["waypoints"]), tables["shakes"], tables[SENSORS])
    networks = () if params.mode_network == "none" else (params.mode_network,)
    labels = tables["stated_modes"], tables["mode_labels"]
    return find_legs(tables["stretches"], *labels, recorded, ("boosting", *networks), tables[MODEL])


def _about_model(heading: str, prefix: str) -> list[Output]:
    *outputs, _weights = Model.outputs(prefix, MODEL_FILE)
    return [replace(each, title=f"{heading}: {each.title.lower()}") for each in outputs]


FIND_STRETCHES = Analysis(
    name="stretches",
    question="Where did their pace change?",
    method="Trips were cut into stretches of idling, walking, running, cycling and motor travel "
    "along the likeliest path of a hidden Markov model of speed and of the phone's shaking.",
    version=1,
    params=StretchParams,
    scope=Scope.SUBJECT,
    takes=("fixes", "stays", "moves", SENSORS),
    gives=(
        Output("waypoints", "Waypoints", Kind.TABLE, columns.WAYPOINTS, internal=True),
        Output("shakes", "Shakes", Kind.TABLE, columns.SHAKES, internal=True),
        Output("stretches", "Stretches", Kind.TABLE, columns.STRETCHES, internal=True),
        Output("stated_modes", "Modes stated in files", Kind.TABLE, LABELS, internal=True),
    ),
    compute=compute_stretches,
)

FIND_MODES: Analysis[ModeParams] = Analysis(
    name="modes",
    question="How did they travel?",
    method="Each stretch was given the transport mode whose usual speeds, halts, bends and "
    "shaking it fitted best. Where they did better on people or legs left out, models learned from "
    "labels adjusted this: a logistic regression for GPS, and for sensors a stacked LSTM (Zhang "
    "2019) or gradient boosting.",
    version=2,
    params=ModeParams,
    scope=Scope.PROJECT,
    takes=("waypoints", "shakes", "stretches", "stated_modes", "mode_labels", SENSORS, MODEL),
    gives=(
        Output("legs", "Legs", Kind.LINES, columns.LEGS),
        Output("mode_split", "Split by mode", Kind.TABLE, columns.SPLIT),
        Output("unmatched_mode_labels", "Labels that match no recording", Kind.TABLE, LABELS),
        *_about_model("Modes from GPS", columns.MODEL),
        *_about_model("Modes from sensors", columns.SENSOR_MODEL),
        Output("mode_weights", "Mode model", Kind.MODEL, MODEL_FILE),
    ),
    compute=compute_modes,
)
