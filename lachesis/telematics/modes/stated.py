"""The modes that a file states for its fixes, as labels."""

import polars as pl

from lachesis.tables.labels import LABELS
from lachesis.telematics.modes.spans import join_up, overlay

# A mode carries on through this long without a fix, as on an underground line.
MAX_SILENCE = pl.duration(minutes=20)
# Where one mode gives way to another within this time, no leg is inferred between them.
MAX_HANDOVER = pl.duration(minutes=2)

_WORDS = {
    "idle": "idle still stationary stop stopped stay static wait waiting",
    "walk": "walk walking foot onfoot hike hiking pedestrian",
    "run": "run running jog jogging",
    "bike": "bike biking bicycle onbicycle cycle cycling ebike",
    "bus": "bus inbus coach trolleybus",
    "car": "car incar taxi intaxi drive driving inpassengervehicle van",
    "train": "train intrain rail railway lightrail subway insubway metro underground tram intram",
}
_MODE_OF = {word: mode for mode, words in _WORDS.items() for word in words.split()}


def as_mode(words: pl.Expr) -> pl.Expr:
    """One of `labels.MODES`, or null for a word such as "boat"."""
    letters = words.cast(pl.String).str.to_lowercase().str.replace_all("[^a-z]", "")
    return letters.replace_strict(_MODE_OF, default=None, return_dtype=pl.String)


def stated_modes(fixes: pl.DataFrame, samples: pl.DataFrame) -> pl.DataFrame:
    """A label for each run of fixes, or of sensors' samples, that have the same `mode`."""
    return join_up(overlay(pl.concat([_runs(samples), _runs(fixes)])), "value")


def _runs(fixes: pl.DataFrame) -> pl.DataFrame:
    if "mode" not in fixes.columns or fixes["mode"].null_count() == fixes.height:
        return LABELS.to_frame()
    subject, time, word = pl.col("subject"), pl.col("time"), pl.col("mode")
    breaks = (subject != subject.shift()) | (time.diff() > MAX_SILENCE)
    opens = (breaks | word.ne_missing(word.shift())).fill_null(True)
    edges = fixes.select("subject", "time", "mode", opens=opens, closes=opens.shift(-1))
    runs = edges.filter("opens").select(
        subject.cast(pl.String),
        start=time,
        end=edges.filter(pl.col("closes").fill_null(True))["time"],
        value=as_mode(word),
    )
    following = pl.col("start").shift(-1)
    hands_over = (
        (subject == subject.shift(-1))
        & pl.col("value").shift(-1).is_not_null()
        & (following - pl.col("end") <= MAX_HANDOVER)
    )
    runs = runs.with_columns(end=pl.when(hands_over).then(following).otherwise("end"))
    return runs.filter(pl.col("value").is_not_null(), pl.col("end") > pl.col("start"))
