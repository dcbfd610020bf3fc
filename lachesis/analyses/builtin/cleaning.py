"""The step that every analysis starts from: set bad fixes aside."""

import polars as pl

from lachesis.analyses.declaration import RECORDED, RESOLVED, Analysis, Kind, Output, Scope, Tables
from lachesis.cleaning import Rules
from lachesis.tables.fixes import REQUIRED, VOUCHED
from lachesis.tables.tracks import bounds

FLAGS = pl.Schema({**REQUIRED, "subject": pl.String(), "flag": pl.String()})


def compute(rules: Rules, tables: Tables) -> Tables:
    from lachesis.cleaning.flagging import flag_fixes

    tracks = flag_fixes(tables[RECORDED], rules)
    fixes, flags = tracks.drop("flag", VOUCHED, strict=False), FLAGS.to_frame()
    if tracks["flag"].null_count() < tracks.height:
        used = tracks["flag"].is_null()
        fixes, flags = fixes.filter(used), tracks.select(FLAGS.names()).filter(~used)
    return {"fixes": fixes, "flags": flags, **_resolved(tracks, rules)}


def _resolved(tracks: pl.DataFrame, rules: Rules) -> Tables:
    from lachesis.cleaning.poor import choose_limits, open_limits

    if not (rules.clean and tracks.height and open_limits(tracks, rules)):
        return {}
    starts = bounds(tracks)
    subjects = tracks["subject"].gather(starts[:-1]).cast(pl.String)
    return {RESOLVED: pl.DataFrame({"subject": subjects, **choose_limits(tracks, starts, rules)})}


CLEANING = Analysis(
    name="cleaning",
    question="Which fixes are wrong?",
    method="Fixes were screened for each subject, and left out if they were spikes, implied an "
    "impossible speed, were reported as very poor, repeated a time, came from a second or a "
    "frozen device, or lay far off either end of the track.",
    version=4,
    params=Rules,
    scope=Scope.SUBJECT,
    takes=(RECORDED,),
    gives=(
        Output("fixes", "Fixes", Kind.FIXES),
        Output("flags", "Flagged fixes", Kind.TABLE, FLAGS),
    ),
    compute=compute,
    as_run=lambda rules: None if rules.clean else "Fixes were not cleaned.",
)
