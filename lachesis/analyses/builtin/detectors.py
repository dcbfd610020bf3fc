"""Scores every stop detector for each subject, and recommends one with its thresholds."""

from pydantic import Field

from lachesis.analyses.builtin.smot import stopping_places
from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.simulate.animals.tables import LIKENESS, MOVEMENT, SCORES


class DetectorParams(Params):
    seed: int = Field(
        0, title="Seed", description="For the tracks that stand in for missing labels.", ge=0
    )


def compute(params: DetectorParams, tables: Tables) -> Tables:
    from lachesis.simulate.animals.comparison import compare

    return compare(tables["fixes"], stopping_places(tables), params.seed)


DETECTORS = Analysis(
    name="detectors",
    question="Which stop detector suits them?",
    method="Stop detectors were tuned on one part of each labelled track and scored per fix on the "
    "other. A subject with no labels was replaced by two simulated tracks, from a generator (Sun "
    "2016) fitted to the two states of a hidden Markov model of its steps and turns.",
    version=1,
    params=DetectorParams,
    scope=Scope.SUBJECT,
    takes=("fixes", "pois", "categories"),
    gives=(
        Output("detector_scores", "Detectors' scores", Kind.TABLE, SCORES),
        Output("movement", "Fitted movement", Kind.TABLE, MOVEMENT),
        Output("likeness", "Recorded and generated steps", Kind.TABLE, LIKENESS),
    ),
    compute=compute,
    kept_current=False,
)
