"""Why a stop got its activity, in plain words."""

import polars as pl

CHECKED = "Checked by a person."
CHECKED_IN_EPISODE = "A person checked this spot on another visit of the same episode."


def from_pois() -> pl.Expr:
    """From the best activity's number of `pois`, and the `name`, `category` and `nearest_m`."""
    what = pl.coalesce(
        pl.format("{} ({})", pl.col("name").replace("", None), "category"), "category"
    )
    where = (
        pl.when(pl.col("nearest_m") < 1)
        .then(pl.format("At {}", what))
        .otherwise(pl.format("{} from {}", _metres("nearest_m"), what))
    )
    among = pl.format(", the nearest of {} POIs for {}", "pois", "activity")
    return pl.format("{}{}.", where, pl.when(pl.col("pois") > 1).then(among).otherwise(pl.lit("")))


def from_labelled_site() -> pl.Expr:
    return pl.format(
        "A person labelled the site {} as {}.", pl.col("name").fill_null(""), "category"
    )


def from_model() -> pl.Expr:
    """From an episode's columns."""
    minutes = (pl.col("episode_s") / 60).round().cast(pl.Int64)
    held = (
        pl.when(minutes < 120)
        .then(pl.format("{} min", minutes))
        .otherwise(pl.format("{} h", (minutes + 30) // 60))
    )
    return pl.format(
        "Like the episodes checked as {}: {} at this spot, with {} and {}.",
        "activity",
        held,
        _counted("nights", "night"),
        _counted("returns", "return"),
    )


def for_unknown(has_pois: bool, has_checks: bool, model_note: str) -> pl.Expr:
    """From `reach_m` and `shut_out`."""
    if not has_pois:
        needed = "Add points of interest (POIs), or checks of what was found at some stops."
        return pl.lit(f"There are no POIs. {model_note}" if has_checks else needed)
    return (
        pl.when("shut_out")
        .then(pl.format("No POI within {} was open, in season and in date.", _metres("reach_m")))
        .otherwise(pl.format("No POI is within {}.", _metres("reach_m")))
    )


def _metres(name: str) -> pl.Expr:
    metres = pl.col(name).round()
    return (
        pl.when(metres < 1_000)
        .then(pl.format("{} m", metres.cast(pl.Int64)))
        .otherwise(pl.format("{} km", (metres / 1_000).round(1)))
    )


def _counted(name: str, noun: str) -> pl.Expr:
    return (
        pl.when(pl.col(name) == 1)
        .then(pl.lit(f"1 {noun}"))
        .otherwise(pl.format(f"{{}} {noun}s", pl.col(name).cast(pl.String).replace("0", "no")))
    )
