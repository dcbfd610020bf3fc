"""Transport modes, in steps. Only one sees all subjects, and it reads no fixes or samples."""

from dataclasses import replace
from typing import Literal

from pydantic import Field

from lachesis.analyses.declaration import MODEL, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.analyses.models import Model
from lachesis.learning.files import MODEL_FILE
from lachesis.tables.labels import LABELS
from lachesis.tables.sensors import SENSORS
from lachesis.telematics.modes import tables as columns


class ModeParams(Params):
    mode_network: Literal["statistics", "cnn", "none"] = Field(
        "statistics",
        title="Network for sensors",
        description="Where labelled legs have sensors, an LSTM over each window's statistics or "
        "over a 1-D CNN is tried beside gradient boosting, and the better one is used.",
    )


def compute_stretches(params: Params, tables: Tables) -> Tables:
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


def compute_evidence(params: Params, tables: Tables) -> Tables:
    from lachesis.telematics.modes.evidence import gather_evidence, matched
    from lachesis.telematics.modes.sensing import clips_of
    from lachesis.telematics.modes.waypoints import Steps

    waypoints, shakes, stretches, stated, labels, samples = map(tables.__getitem__, GATHER.takes)
    labels = matched(labels, stretches, waypoints, shakes)
    evidence = gather_evidence(stretches, stated, labels, Steps(waypoints), shakes)
    return {
        "mode_evidence": evidence,
        "mode_clips": clips_of(evidence, samples),
        "matched_mode_labels": labels,
    }


def compute_learning(params: ModeParams, tables: Tables) -> Tables:
    from lachesis.telematics.modes.judging import learn_modes

    evidence, clips, labels, matched, reused = map(tables.__getitem__, LEARN_MODES.takes)
    networks = () if params.mode_network == "none" else (params.mode_network,)
    unmatched = labels.join(matched, LABELS.names(), how="anti", maintain_order="left")
    learned = learn_modes(evidence, clips, ("boosting", *networks), reused)
    return {**learned, "unmatched_mode_labels": unmatched}


def _trains_a_network(params: ModeParams, tables: Tables) -> bool:
    from lachesis.telematics.modes.sensing import examples_among

    examples = examples_among(tables["mode_evidence"], tables["mode_clips"])
    return params.mode_network != "none" and not examples.is_empty()


def compute_modes(params: Params, tables: Tables) -> Tables:
    from lachesis.telematics.modes.judging import judge
    from lachesis.telematics.modes.legs import find_legs, split_by_mode
    from lachesis.telematics.modes.waypoints import Steps

    spans, weights, waypoints, shakes, samples = map(tables.__getitem__, FIND_MODES.takes)
    judged = judge(spans, weights, samples)
    legs = find_legs(judged, spans.drop_nulls("label"), Steps(waypoints), shakes)
    return {"legs": legs, "mode_split": split_by_mode(legs)}


def _about_model(heading: str, prefix: str) -> list[Output]:
    *outputs, _weights = Model.outputs(prefix, MODEL_FILE)
    return [replace(each, title=f"{heading}: {each.title.lower()}") for each in outputs]


FIND_STRETCHES = Analysis(
    name="stretches",
    question="Where did their pace change?",
    method="Trips were cut into stretches of idling, walking, running, cycling and motor travel "
    "along the likeliest path of a hidden Markov model of speed and of the phone's shaking.",
    version=1,
    params=Params,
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

GATHER: Analysis[Params] = Analysis(
    name="mode-evidence",
    question="What does each stretch show of its mode?",
    method="Each stretch was compared with the usual speeds, halts, bends and shaking of each "
    "transport mode.",
    version=1,
    params=Params,
    scope=Scope.SUBJECT,
    takes=("waypoints", "shakes", "stretches", "stated_modes", "mode_labels", SENSORS),
    gives=(
        Output("mode_evidence", "Evidence", Kind.TABLE, columns.EVIDENCE, internal=True),
        Output("mode_clips", "Labelled signals", Kind.TABLE, columns.CLIPS, internal=True),
        Output("matched_mode_labels", "Matched labels", Kind.TABLE, LABELS, internal=True),
    ),
    compute=compute_evidence,
)

LEARN_MODES: Analysis[ModeParams] = Analysis(
    name="mode-learning",
    question="What do the labels teach of modes?",
    method="Where they did better on people or legs left out, models learned from labels adjusted "
    "this: a logistic regression for GPS, and for sensors a stacked LSTM (Zhang 2019) or gradient "
    "boosting.",
    version=1,
    params=ModeParams,
    scope=Scope.PROJECT,
    takes=("mode_evidence", "mode_clips", "mode_labels", "matched_mode_labels", MODEL),
    gives=(
        *_about_model("Modes from GPS", columns.MODEL),
        *_about_model("Modes from sensors", columns.SENSOR_MODEL),
        Output("mode_weights", "Mode model", Kind.MODEL, MODEL_FILE),
        Output("unmatched_mode_labels", "Labels that match no recording", Kind.TABLE, LABELS),
        Output("mode_odds", "Odds of each mode", Kind.TABLE, columns.ODDS, internal=True),
    ),
    compute=compute_learning,
    trains_on=_trains_a_network,
)

FIND_MODES: Analysis[Params] = Analysis(
    name="modes",
    question="How did they travel?",
    method="Each stretch was given its likeliest mode, allowing for the subject's usual vehicles "
    "and routes, and neighbours of one mode were joined into legs.",
    version=3,
    params=Params,
    scope=Scope.SUBJECT,
    takes=("mode_odds", "mode_weights", "waypoints", "shakes", SENSORS),
    gives=(
        Output("legs", "Legs", Kind.LINES, columns.LEGS),
        Output("mode_split", "Split by mode", Kind.TABLE, columns.SPLIT),
    ),
    compute=compute_modes,
)
