"""Whose fix is it? Deployments say which subject carried a device, and when."""

from datetime import UTC, datetime, timedelta

import polars as pl

from lachesis.errors import InputError
from lachesis.tables.fixes import TIME, Flag

# A window includes both its ends, and a null end leaves it open on that side.
DEPLOYMENTS = pl.Schema({"device": pl.String(), "subject": pl.String(), "start": TIME, "end": TIME})
# Field sheets end one deployment and start the next on the same date. The later one takes over.
HANDOVER = timedelta(days=1)

_START = pl.col("start").fill_null(datetime(1, 1, 2, tzinfo=UTC))
_END = pl.col("end").fill_null(datetime(9999, 1, 1, tzinfo=UTC))


def check_deployments(deployments: pl.DataFrame) -> None:
    """Refuse a window that runs backwards, and a device that is on two subjects at once."""
    windows = deployments.with_columns(_START, _END).sort("device", "start", "end")
    for row in windows.filter(pl.col("end") < pl.col("start")).iter_rows(named=True):
        raise InputError(f"The deployment of {row['device']} ends before it starts.")
    earlier = pl.col("subject", "end").shift().over("device").name.prefix("earlier_")
    overlaps = (
        windows.with_columns(_end_so_far("subject"))
        .with_columns(earlier)
        .filter(pl.col("subject") != pl.col("earlier_subject"))
        .filter(pl.col("earlier_end") - pl.col("start") >= HANDOVER)
    )
    for row in overlaps.iter_rows(named=True):
        raise InputError(
            f"Device {row['device']} cannot be on {row['earlier_subject']} and on "
            f"{row['subject']} at once. End one deployment before the other starts."
        )


def stand_in_name(device: str) -> str:
    """What to call a device's unknown carrier when a subject has the device's name.

    A file of "Bruno" is surely Bruno's, but collar 1 is seldom on animal 1.
    """
    return f"Device {device}" if device.isdecimal() else device


def deploy(fixes: pl.DataFrame, deployments: pl.DataFrame, named: pl.Expr) -> pl.DataFrame:
    """Give each fix to the subject that carried its device at the time.

    A fix outside all of its device's windows is flagged, and stays with the subject that its file
    `named`, or else goes to the nearest window's. But if the file named a subject that has no
    window on the device, the deployments say nothing against the fix, and it is left alone.
    """
    if deployments.is_empty():
        return fixes
    if "flag" not in fixes.columns:
        fixes = fixes.with_columns(flag=pl.lit(None, pl.Categorical))
    windows = deployments.select(
        pl.col("device").cast(pl.Categorical),
        pl.col("subject").cast(pl.Categorical).alias("carrier"),
        _START,
        _END,
    )
    windows = windows.sort("start", "end").with_columns(_end_so_far("carrier"))
    rows = fixes.select("device", "subject", "time", named=named).with_row_index().sort("time")
    by_device = {"left_on": "time", "by": "device", "check_sortedness": False}
    rows = rows.join_asof(windows, right_on="start", **by_device)  # type: ignore[arg-type]
    rows = rows.join_asof(
        windows.select("device", next_carrier="carrier", next_start="start"),
        right_on="next_start",
        strategy="forward",
        **by_device,  # type: ignore[arg-type]
    )
    pairs = windows.select("device", subject="carrier", has_window=True).unique()
    rows = rows.join(pairs, on=["device", "subject"], how="left").sort("index")

    carriers = deployments["subject"].unique()
    namesakes = {name: stand_in_name(name) for name in carriers if name != stand_in_name(name)}
    time = pl.col("time")
    inside = (time <= pl.col("end")).fill_null(False)
    next_is_nearer = pl.col("next_start") - time < time - pl.col("end")
    nearest = pl.coalesce(pl.when(next_is_nearer).then("next_carrier"), "carrier", "next_carrier")
    outside = ~inside & pl.when("named").then("has_window").otherwise(nearest.is_not_null())
    verdict = rows.select(
        subject=pl.when(inside)
        .then("carrier")
        .when("named")
        .then("subject")
        .otherwise(pl.coalesce(nearest, pl.col("subject").replace(namesakes))),
        flag=pl.when(outside).then(pl.lit(Flag.OUTSIDE_DEPLOYMENT.value, pl.Categorical)),
    )
    return fixes.with_columns(verdict["subject"], pl.col("flag").fill_null(verdict["flag"]))


def deployed_samples(
    samples: pl.DataFrame, deployments: pl.DataFrame, named: pl.Expr
) -> pl.DataFrame:
    """Like `deploy`, but samples have no flags: those that were on nobody are left out."""
    if not deployments.is_empty():
        samples = deploy(samples, deployments, named).filter(pl.col("flag").is_null()).drop("flag")
    return samples.drop_nulls("subject") if samples["subject"].has_nulls() else samples


def _end_so_far(subject: str) -> pl.Expr:
    """Joins a subject's windows on a device where they overlap. They must be in order of start."""
    return pl.col("end").cum_max().over("device", subject)
