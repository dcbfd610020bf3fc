"""Apply the rules to a table of tracks."""

from datetime import UTC, datetime, timedelta

import polars as pl

from lachesis.cleaning.rules import Rules
from lachesis.fixes import OPTIONAL, Flag

DEFAULT_RULES = Rules()


def flag_fixes(tracks: pl.DataFrame, rules: Rules = DEFAULT_RULES) -> pl.DataFrame:
    """Give arranged tracks back with `flag` filled. Flags that came with the rows stand.

    A fix whose optional `keep` is true ends up unflagged, whatever the file or the rules say.
    """
    flag = pl.col("flag") if "flag" in tracks.columns else pl.lit(None)
    flag = flag.cast(OPTIONAL["flag"])
    if rules.clean:
        future = pl.col("time") > datetime.now(UTC) + timedelta(days=1)
        flag = flag.fill_null(
            pl.when(future).then(pl.lit(Flag.FUTURE_TIME.value, OPTIONAL["flag"]))
        )
    if "keep" in tracks.columns:
        flag = pl.when(pl.col("keep")).then(None).otherwise(flag)
    return tracks.with_columns(flag=flag)
