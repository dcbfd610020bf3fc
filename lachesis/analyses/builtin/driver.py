"""Driver or passenger, in three steps, so that a correction reads no motion and trains nothing."""

from typing import Literal

import polars as pl
from pydantic import Field

from lachesis.analyses.declaration import (
    MODEL,
    RESOLVED,
    Analysis,
    Kind,
    Output,
    Params,
    Scope,
    Tables,
)
from lachesis.analyses.models import SCORECARD
from lachesis.learning.files import MODEL_FILE
from lachesis.tables.labels import LABELS
from lachesis.telematics.drivers import tables as columns

FOR_CONTEXT = ("legs", "visits", "visitors", "destinations")
FOR_STYLE = ("fingerprints", "fingerprint_model")


class FingerprintParams(Params):
    fingerprint: Literal["best", "network", "statistics"] = Field(
        "best",
        title="Fingerprint of a drive",
        description="A network trained on the project's drivers, or simple statistics of motion. "
        "The best is the network only if it clearly wins on drives that it has not seen.",
    )
    mixture_components: int | None = Field(
        None,
        ge=1,
        le=64,
        title="Components of the background",
        description="Left empty, it is 4 if that clearly wins on held-out drives, and otherwise 1.",
    )


class DriverParams(Params):
    method: Literal["combined", "context", "style"] = Field(
        "combined",
        title="Evidence",
        description="Context is loops of car trips from home, and works with GPS at any rate. "
        "Style is how the car moved, and needs sensors or dense GPS.",
    )
    parking_m: float = Field(
        500,
        ge=10,
        le=10_000,
        title="Reach of a parking place",
        description="A car trip starts where the last one ended, or at home, if it is this close.",
    )
    mixture_rival: Literal["lifts", "background"] = Field(
        "lifts",
        title="Rival of a subject's mixture",
        description="A drive is likelier under the subject's own mixture or under this one: the "
        "background adapted to the subject's likely lifts, or the plain one of the source.",
    )


def compute_styles(params: Params, tables: Tables) -> Tables:
    from lachesis.telematics.drivers.signals import describe

    return {"styles": describe(tables["drives"], tables["motion"])}


def compute_fingerprints(params: FingerprintParams, tables: Tables) -> Tables:
    from lachesis.telematics.drivers import fingerprints

    styles = tables["styles"]
    if styles.is_empty():
        return {out.name: out.columns.to_frame() for out in FIND_FINGERPRINTS.gives}
    if tables[MODEL].height:
        model = fingerprints.model_in(tables[MODEL])
    else:
        model = fingerprints.fit(styles, params.fingerprint, params.mixture_components)
    chosen = pl.DataFrame(
        [(None, model.card["components"])],
        {"subject": pl.String, "mixture_components": pl.Int64},
        orient="row",
    )
    return {
        RESOLVED: chosen,
        "fingerprints": fingerprints.apply(model, styles),
        "fingerprint_model": model.to_table(),
        "fingerprint_scorecard": fingerprints.scorecard_of(model),
    }


def compute_roles(params: DriverParams, tables: Tables) -> Tables:
    from lachesis.telematics.drivers import context, roles
    from lachesis.telematics.drivers.fingerprints import background_of, model_in
    from lachesis.telematics.drivers.journeys import find_homes

    labels = tables["role_labels"]
    drives = roles.with_corrections(tables["drives"], labels)
    if params.method == "style":
        votes = context.VOTES.to_frame().clear(drives.height)
    else:
        legs, visits, visitors, destinations = (tables[name] for name in FOR_CONTEXT)
        homes = find_homes(visits, visitors, destinations)
        votes = context.context_votes(drives, legs, visits, homes, params.parking_m)
    drives = drives.hstack(votes)
    if params.method == "context" or tables["fingerprints"].is_empty():
        drives = roles.without_style_votes(drives)
    else:
        background = background_of(model_in(tables["fingerprint_model"]))
        drives = roles.with_style_votes(
            drives, tables["fingerprints"], background, params.mixture_rival
        )
    found = roles.decide(drives, by_style=params.method != "context")
    return {
        "roles": found,
        "role_scorecard": roles.against_corrections(found, params.method),
        "unmatched_role_labels": roles.unmatched(labels, found),
    }


def _needs(params: DriverParams, table: str) -> bool:
    return table not in {"context": FOR_STYLE, "style": FOR_CONTEXT}.get(params.method, ())


FIND_STYLES = Analysis(
    name="styles",
    question="How did the car move on each drive?",
    method="Each drive's longitudinal and lateral acceleration and yaw rate were averaged over "
    "whole seconds and freed of constant offsets.",
    version=1,
    params=Params,
    scope=Scope.SUBJECT,
    takes=("drives", "motion"),
    gives=(Output("styles", "Styles", Kind.TABLE, columns.STYLES, internal=True),),
    compute=compute_styles,
)

FIND_FINGERPRINTS: Analysis[FingerprintParams] = Analysis(
    name="fingerprints",
    question="What marks each driver's style?",
    method="A drive's fingerprint was 39 percentiles of its motion or, where that did better on "
    "held-out drives, the 50-wide layer of a convolutional network trained to tell subjects apart.",
    version=1,
    params=FingerprintParams,
    scope=Scope.PROJECT,
    takes=("styles", MODEL),
    gives=(
        Output("fingerprints", "Fingerprints", Kind.TABLE, columns.FINGERPRINTS, internal=True),
        Output("fingerprint_model", "Fingerprint model", Kind.MODEL, MODEL_FILE),
        Output(
            "fingerprint_scorecard",
            "Fingerprints on held-out drives",
            Kind.TABLE,
            columns.FINGERPRINT_SCORECARD,
        ),
    ),
    compute=compute_fingerprints,
    trains=lambda params: params.fingerprint != "statistics",
)

FIND_ROLES: Analysis[DriverParams] = Analysis(
    name="driver",
    question="Who was driving?",
    method="Car trips were labelled driver or passenger, after Fontaine (2016), by loops of car "
    "trips through home and by style, which an isolation forest and an adapted Gaussian mixture "
    "compared with each subject's earlier drives, and which can reflect the car, the mount or the "
    "route rather than the person.",
    version=2,
    params=DriverParams,
    scope=Scope.PROJECT,
    takes=("drives", *FOR_CONTEXT, *FOR_STYLE, "role_labels"),
    gives=(
        Output("roles", "Driver or passenger", Kind.LINES, columns.ROLES),
        Output("role_scorecard", "Roles against corrections", Kind.TABLE, SCORECARD),
        Output("unmatched_role_labels", "Corrections that match no drive", Kind.TABLE, LABELS),
    ),
    compute=compute_roles,
    needs=_needs,
)
