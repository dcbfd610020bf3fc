"""Driving events, in steps. Only one sees all subjects, and it reads only the marked motion."""

from typing import Literal

from pydantic import Field

from lachesis.analyses.declaration import MODEL, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.analyses.models import Model
from lachesis.learning.files import MODEL_FILE
from lachesis.telematics.events import tables as columns
from lachesis.telematics.motion.tables import MOTION


class RuleParams(Params):
    braking_mps2: float = Field(
        3.5, ge=0.5, le=15, title="Hard braking", description="In m/s², held for about a second."
    )
    accelerating_mps2: float = Field(
        2.8,
        ge=0.5,
        le=15,
        title="Hard acceleration",
        description="In m/s²; 2.8 is 10 km/h a second.",
    )
    turning_mps2: float = Field(
        3.5,
        ge=0.5,
        le=15,
        title="Hard turn",
        description="In m/s² to the side, while the car turns by 30° or more.",
    )


class DetectorParams(Params):
    event_method: Literal["best", "rules", "boosting", "statistics", "cnn"] = Field(
        "best",
        title="Event detector",
        description="Best tests each model against the rules on your marks, and uses the winner "
        "for each kind of event. Statistics and CNN each feed a stacked LSTM.",
    )


def compute_rules(params: RuleParams, tables: Tables) -> Tables:
    from lachesis.telematics.events.finding import apply_rules
    from lachesis.telematics.events.rules import Thresholds

    motion, drives, labels = (tables[name] for name in APPLY_RULES.takes)
    return apply_rules(motion, drives, labels, Thresholds(**dict(params)))


def compute_learning(params: DetectorParams, tables: Tables) -> Tables:
    from lachesis.telematics.events.finding import marked_excerpts
    from lachesis.telematics.events.learning import fit, reused

    *marked, earlier = (tables[name] for name in LEARN_EVENTS.takes)
    model = reused(earlier) or fit(marked_excerpts(*marked), params.event_method)
    return model.to_tables(columns.MODEL)


def _trains_a_network(params: DetectorParams, tables: Tables) -> bool:
    from lachesis.telematics.events.finding import marked_excerpts
    from lachesis.telematics.events.learning import can_teach

    *marked, _earlier = (tables[name] for name in LEARN_EVENTS.takes)
    return params.event_method not in ("rules", "boosting") and can_teach(marked_excerpts(*marked))


def compute_events(params: Params, tables: Tables) -> Tables:
    from lachesis.telematics.events.finding import find_events

    return {"events": find_events(*(tables[name] for name in FIND_EVENTS.takes))}


APPLY_RULES: Analysis[RuleParams] = Analysis(
    name="event-rules",
    question="Where did the motion cross a threshold?",
    method="Driving events were found by thresholds on the vehicle's motion.",
    version=1,
    params=RuleParams,
    scope=Scope.SUBJECT,
    takes=("motion", "drives", "event_labels"),
    gives=(
        Output("ruled_events", "Events by rule", Kind.TABLE, columns.RULED_EVENTS, internal=True),
        Output("marked_motion", "Marked motion", Kind.TABLE, MOTION, internal=True),
    ),
    compute=compute_rules,
)

LEARN_EVENTS: Analysis[DetectorParams] = Analysis(
    name="event-learning",
    question="What do the marks teach of driving events?",
    method="Gradient boosting or a stacked LSTM over short windows (after Zhang 2019) took over "
    "each kind of event at which it did better on marks left out.",
    version=1,
    params=DetectorParams,
    scope=Scope.PROJECT,
    takes=("marked_motion", "drives", "ruled_events", "event_labels", MODEL),
    gives=(
        *Model.outputs(columns.MODEL, MODEL_FILE)[:-1],
        Output(f"{columns.MODEL}_weights", "Event model", Kind.MODEL, MODEL_FILE),
    ),
    compute=compute_learning,
    trains_on=_trains_a_network,
)

FIND_EVENTS: Analysis[Params] = Analysis(
    name="events",
    question="Where did they brake, accelerate or turn hard?",
    method="Marked events overruled both. The detectors of phone handling and crashes have been "
    "tested on simulation only.",
    version=3,
    params=Params,
    scope=Scope.SUBJECT,
    takes=("ruled_events", "event_weights", "event_labels", "motion", "drives", "fixes"),
    gives=(Output("events", "Driving events", Kind.POINTS, columns.EVENTS),),
    compute=compute_events,
)
