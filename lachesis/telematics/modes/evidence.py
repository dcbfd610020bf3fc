"""Reduces a subject's recordings to a row for each stretch and each label, for learning from."""

import numpy as np
import polars as pl

from lachesis.telematics.modes import reasons
from lachesis.telematics.modes.features import describe
from lachesis.telematics.modes.habits import route_odds
from lachesis.telematics.modes.routes import Routes, cubes_along
from lachesis.telematics.modes.rules import odds_from_gps
from lachesis.telematics.modes.shaking import odds_from_shakes
from lachesis.telematics.modes.spans import covering, overlay, rows_within
from lachesis.telematics.modes.tables import EVIDENCE, IS_EXAMPLE, numbered, odds_column
from lachesis.telematics.modes.waypoints import Steps

# The rules are surer than they should be, as their cues repeat each other.
TRUST_IN_RULES = 0.7


def matched(
    labels: pl.DataFrame, stretches: pl.DataFrame, waypoints: pl.DataFrame, shakes: pl.DataFrame
) -> pl.DataFrame:
    """The labels of times when something was recorded."""
    fixes = np.subtract(*rows_within(labels, waypoints)) < 0
    samples = np.subtract(*rows_within(labels, shakes, "start")) < 0
    lasts = (labels["end"] > labels["start"]).to_numpy()
    return labels.filter(lasts & (fixes | samples | (covering(labels, stretches) >= 0)))


def gather_evidence(
    stretches: pl.DataFrame,
    stated: pl.DataFrame,
    corrections: pl.DataFrame,
    steps: Steps,
    shakes: pl.DataFrame,
) -> pl.DataFrame:
    """`EVIDENCE`. Corrections beat the modes that files state. A stretch's `gait` may be null."""
    sources = {reasons.STATED: stated, reasons.CORRECTED: corrections}
    labels = overlay(
        pl.concat(each.with_columns(reason=pl.lit(reason)) for reason, each in sources.items())
    )
    stretches = stretches.with_columns(is_open=covering(stretches, labels) < 0)
    labels = labels.rename({"value": "label"}).with_columns(is_open=False)
    spans = pl.concat([stretches, labels], how="diagonal")
    features = describe(steps, spans)
    felt, sensed_s = odds_from_shakes(spans, shakes)
    spans = spans.hstack(features).with_columns(
        sensed_s=sensed_s,
        cubes=cubes_along(steps, spans),
        odds=odds_column(TRUST_IN_RULES * (odds_from_gps(features) + felt)),
    )
    examples = spans.select(IS_EXAMPLE.arg_true()).to_series().to_numpy()
    own = Routes.of(spans, apart=True)
    on_route = route_odds(own, examples, numbered(spans["label"])[examples])
    return spans.with_columns(route_odds=odds_column(on_route)).select(EVIDENCE.names())
