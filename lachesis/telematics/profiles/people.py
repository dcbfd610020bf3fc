"""How each person drives."""

import polars as pl

from lachesis.telematics.profiles.drives import COUNTS, DENSE, SENSORS, SPARSE, per_100km
from lachesis.telematics.profiles.hours import HoursRule

_BASES = {
    SENSORS: "sensors",
    DENSE: "dense GPS alone, which shows neither phone handling nor crashes",
    SPARSE: "sparse GPS, which shows no events or smoothness",
}


def profile_people(drives: pl.DataFrame, roles: pl.DataFrame, hours: HoursRule) -> pl.DataFrame:
    """Sum up the rows of `drive_profiles`, without the drives on which a person was a passenger."""
    rode = roles.select("subject", "start", rode=pl.col("role") == "passenger")
    drives = drives.join(rode, ["subject", "start"], how="left", maintain_order="left")
    drives = drives.with_columns(pl.col("rode").fill_null(False))

    def total(name: str) -> pl.Expr:
        return pl.when(pl.col(name).count() > 0).then(pl.sum(name))

    def share(part: pl.Expr, whole: str) -> pl.Expr:
        return (part.sum() / pl.col(whole).filter(part.is_not_null()).sum()).fill_nan(None)

    def rate(count: pl.Expr) -> pl.Expr:
        rated = (pl.col("watched_m") > 0) & count.is_not_null()
        return per_100km(count.filter(rated).sum(), pl.col("watched_m").filter(rated).sum())

    def drives_by(basis: str) -> pl.Expr:
        count = (pl.col("basis") == basis).sum()
        return pl.when(count > 0).then(pl.format(f"Drives with {_BASES[basis]}: {{}}.", count))

    own = (
        drives.filter(~pl.col("rode"))
        .with_columns(overtime_s=hours.overtime_s())
        .group_by("subject")
        .agg(
            *(total(name) for name in ("distance_m", "duration_s", "overtime_s", "crashes")),
            *(rate(pl.col(name)).alias(f"{name}_per_100km") for name in COUNTS),
            pl.max("top_speed_mps"),
            drives=pl.len(),
            events_per_100km=rate(pl.sum_horizontal(*COUNTS)),
            smoothness=share(pl.col("smoothness") * pl.col("watched_s"), "watched_s"),
            night_share=share(pl.col("night_s"), "duration_s"),
            speeding_share=share(pl.col("speeding_s"), "limit_known_s"),
            note=pl.concat_str(map(drives_by, _BASES), separator=" ", ignore_nulls=True),
        )
    )
    return (
        drives.group_by("subject")
        .agg(passenger_trips=pl.sum("rode"))
        .join(own, "subject", how="left")
        .with_columns(pl.col("drives").fill_null(0))
        .sort("subject")
    )
