"""Whether a POI was there, in season and open at any moment of a stop, on the local clock."""

from datetime import date, datetime, time, timedelta

import numpy as np
import polars as pl

from lachesis.activities.opening import check_hours, season_as_hours
from lachesis.places.clock import DAY_US, on_local_clock, zones_at
from lachesis.places.geometry import Indices

LIMITS = ("season", "hours", "valid_from", "valid_until")
# Hours that follow the sun or public holidays depend on where they are.
LOCAL_WORDS = "(?i)sunrise|sunset|dawn|dusk|PH|SH"
_EPOCH = datetime.combine(date(1970, 1, 1), time())


def available(pairs: pl.DataFrame, stops: pl.DataFrame, pois: pl.DataFrame) -> np.ndarray:
    """For each pair of rows, `stop` and `poi`."""
    limited = pois.select(pl.any_horizontal(pl.col(LIMITS).is_not_null())).to_series()
    is_available = ~limited.gather(pairs["poi"]).to_numpy()
    asked = pairs.select("stop", "poi").with_row_index("pair").filter(~is_available)
    if asked.is_empty():
        return is_available
    near = stops.select("start", "end", "lon", "lat", stop=pl.int_range(pl.len()))
    near = near[asked["stop"].unique()]
    zones = zones_at(near["lon"].to_numpy(), near["lat"].to_numpy())
    spans = (
        asked.hstack(pois.select(LIMITS)[asked["poi"]])
        .join(on_local_clock(near.with_columns(timezone=zones)), "stop")
        .with_columns(
            start=pl.max_horizontal("start", pl.col("valid_from").cast(pl.Int64) * DAY_US),
            end=pl.min_horizontal("end", (pl.col("valid_until").cast(pl.Int64) + 1) * DAY_US - 1),
        )
        .filter(pl.col("start") <= pl.col("end"))
    )
    is_available[_while_open(_in_season(spans))["pair"].to_numpy()] = True
    return is_available


def _in_season(spans: pl.DataFrame) -> pl.DataFrame:
    kept = [spans.filter(pl.col("season").is_null())]
    for (season, southern), rows in spans.drop_nulls("season").group_by(
        "season", pl.col("lat") < 0
    ):
        kept.append(rows.filter(_overlaps(rows, season_as_hours(season, southern), None)))
    return pl.concat(kept)


def _while_open(spans: pl.DataFrame) -> pl.DataFrame:
    kept = [spans.filter(pl.col("hours").is_null())]
    where = pl.when(pl.col("hours").str.contains(LOCAL_WORDS)).then(pl.col("lat", "lon").round(1))
    for (hours, lat, _), rows in spans.drop_nulls("hours").group_by("hours", where):
        place = None if lat is None else min(rows.select("lat", "lon").iter_rows())
        kept.append(rows.filter(_overlaps(rows, check_hours(hours) or "24/7", place)))
    return pl.concat(kept)


def _overlaps(spans: pl.DataFrame, hours: str, place: tuple[float, float] | None) -> np.ndarray:
    from opening_hours import OpeningHours, State

    rule = OpeningHours(hours, coords=place)
    start, end = spans["start"].to_numpy(), spans["end"].to_numpy()
    opened = [
        [(edge.replace(tzinfo=None) - _EPOCH) // timedelta(microseconds=1) for edge in edges]
        for first, after in _runs_of_days(start, end)
        for *edges, state, _ in rule.intervals(_EPOCH + timedelta(first), _EPOCH + timedelta(after))
        if state != State.CLOSED
    ]
    never = np.iinfo(np.int64).max
    opens, closes = np.array([*opened, [never, never]]).T
    return opens[closes.searchsorted(start, side="right")] <= end


def _runs_of_days(start: Indices, end: Indices) -> list[tuple[int, int]]:
    """The first day and the day after the last of each run of days that some span touches."""
    order = start.argsort()
    first, after = start[order] // DAY_US, np.maximum.accumulate(end[order]) // DAY_US + 1
    breaks = first[1:] > after[:-1]
    runs = first[np.r_[True, breaks]].tolist(), after[np.r_[breaks, True]].tolist()
    return list(zip(*runs, strict=True))
