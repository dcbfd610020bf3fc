"""The step that every analysis starts from: set bad fixes aside."""

import polars as pl

from lachesis.analyses.declaration import RECORDED, Analysis, Kind, Output, Scope, Tables
from lachesis.cleaning import Rules, flag_fixes
from lachesis.fixes import REQUIRED

FLAGS = pl.Schema({**REQUIRED, "subject": pl.String(), "flag": pl.String()})


def compute(rules: Rules, tables: Tables) -> Tables:
    tracks = flag_fixes(tables[RECORDED], rules)
    fixes = tracks.drop("flag", "keep", strict=False)
    if tracks["flag"].null_count() == tracks.height:
        return {"fixes": fixes, "flags": FLAGS.to_frame()}
    used = tracks["flag"].is_null()
    return {"fixes": fixes.filter(used), "flags": tracks.select(FLAGS.names()).filter(~used)}


CLEANING = Analysis(
    name="cleaning",
    question="Which fixes are wrong?",
    method="Fixes were screened for each subject, and left out if they were spikes, implied an "
    "impossible speed, were reported as very poor, repeated a time, came from a second or a "
    "frozen device, or lay far off either end of the track.",
    version=1,
    params=Rules,
    scope=Scope.SUBJECT,
    takes=(RECORDED,),
    gives=(
        Output("fixes", "Fixes", Kind.FIXES),
        Output("flags", "Flagged fixes", Kind.TABLE, FLAGS),
    ),
    compute=compute,
)
