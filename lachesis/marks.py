"""People's verdicts on fixes, which cleaning obeys."""

import numpy as np
import polars as pl

from lachesis.fixes import TIME, VOUCHED, Flag
from lachesis.tracks import bounds

# `verdict` is "flag" or "keep", and holds from `start` to `end`, both included.
MARKS = pl.Schema({"subject": pl.String(), "start": TIME, "end": TIME, "verdict": pl.String()})


def apply_marks(tracks: pl.DataFrame, marks: pl.DataFrame) -> pl.DataFrame:
    """Set `flag` and `VOUCHED` on arranged tracks. Where marks overlap, the later row wins."""
    if marks.is_empty():
        return tracks
    starts = bounds(tracks)
    spans = dict(
        zip(tracks["subject"].gather(starts[:-1]), np.c_[starts[:-1], starts[1:]], strict=True)
    )
    time = tracks["time"].to_physical().to_numpy()
    flagged, kept = np.zeros((2, tracks.height), bool)
    in_microseconds = marks.with_columns(pl.col(TIME).to_physical())
    for subject, start, end, verdict in in_microseconds.iter_rows():
        first, last = spans.get(subject, (0, 0))
        low, high = first + np.searchsorted(time[first:last], [start, end + 1])
        flagged[low:high], kept[low:high] = verdict == "flag", verdict == "keep"
    earlier = pl.col("flag") if "flag" in tracks.columns else None
    by_hand = pl.lit(Flag.BY_HAND.value, pl.Categorical)
    return tracks.with_columns(
        pl.Series(VOUCHED, kept), flag=pl.when(pl.Series(flagged)).then(by_hand).otherwise(earlier)
    )
