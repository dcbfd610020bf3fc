"""Transport modes, in two steps, so that a correction reads no fixes and cuts nothing again."""

from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.labels import LABELS
from lachesis.sensors import SENSORS
from lachesis.telematics.modes import tables as columns


class StretchParams(Params):
    pass


class ModeParams(Params):
    pass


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
        "stated_modes": stated_modes(tables["fixes"]),
    }


def compute_modes(params: ModeParams, tables: Tables) -> Tables:
    from lachesis.telematics.modes.legs import find_legs, split_by_mode

    legs = find_legs(*(tables[name] for name in FIND_MODES.takes))
    return {"legs": legs, "mode_split": split_by_mode(legs)}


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
    method="Each stretch was given the transport mode whose usual speeds, halts and bends it "
    "fitted best.",
    version=1,
    params=ModeParams,
    scope=Scope.PROJECT,
    takes=("waypoints", "shakes", "stretches", "stated_modes", "mode_labels"),
    gives=(
        Output("legs", "Legs", Kind.LINES, columns.LEGS),
        Output("mode_split", "Split by mode", Kind.TABLE, columns.SPLIT),
    ),
    compute=compute_modes,
)
