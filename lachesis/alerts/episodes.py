"""One episode is one alert, however many signs it gives and of whatever kinds."""

from datetime import timedelta

import polars as pl

from lachesis.alerts.tables import ALERTS

# A sign that starts within this of a subject's last one belongs to the same episode.
CALM = timedelta(minutes=15)


def episodes(signs: pl.DataFrame, earlier: pl.DataFrame | None = None) -> pl.DataFrame:
    """Gather signs into `ALERTS`. They may carry on `earlier`, each subject's latest alert."""
    signs = signs.sort("time", maintain_order=True)
    signs = pl.concat([ALERTS.to_frame() if earlier is None else earlier, signs])
    calm_from = pl.col("end").cum_max().shift().over("subject") + CALM
    causes = pl.col("causes").str.join(" ").str.split(" ")
    return (
        signs.sort("subject", maintain_order=True)
        .with_columns(episode=(pl.col("start") > calm_from).fill_null(True).cum_sum())
        .group_by("episode", maintain_order=True)
        .agg(pl.exclude("end", "causes").first(), pl.max("end"), causes)
        .with_columns(pl.col("causes").list.unique(maintain_order=True).list.join(" "))
        .select(*ALERTS)
    )


def disproved(silences: pl.DataFrame, tracks: pl.DataFrame) -> pl.DataFrame:
    """Those alerts in whose span no gap now begins that is as long as the one that raised them.

    The tracks must reach that much past their ends, where they can.
    """
    fixes = tracks.select(pl.col("subject").cast(pl.String), fix="time").sort("fix")
    steps = fixes.with_columns(gap=-pl.col("fix").diff(-1).over("subject"))
    wait, fix = pl.col("time") - pl.col("start"), pl.col("fix")
    filled = (
        silences.join(steps, "subject")
        .filter(fix.is_between("start", "end", "none"))
        .group_by("subject", "time", "start")
        .agg(first=fix.min(), is_steady=(pl.col("gap") < wait).fill_null(False).all())
        .filter("is_steady", pl.col("first") < pl.col("time"))
    )
    return silences.join(filled, ["subject", "time"], "semi")
