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
    """Those alerts in whose span the tracks now have no gap as long as the one that raised them."""
    fixes = tracks.select(pl.col("subject").cast(pl.String), fix="time")
    inside = (
        silences.join(fixes, "subject")
        .filter(pl.col("fix").is_between("start", "end", "none"))
        .group_by("subject", "time")
        .agg(times=pl.concat([pl.first("start"), pl.col("fix").sort(), pl.first("end")]))
    )
    longest = pl.col("times").list.diff().list.max()
    found = silences.join(inside, ["subject", "time"])
    return found.filter(longest < pl.col("time") - pl.col("start")).drop("times")
