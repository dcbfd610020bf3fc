"""Day, night and season, by the sun. Times are seconds since 1970, in UTC.

The sun's position follows the Astronomical Almanac's short formulas, good to a minute or so.
"""

import numpy as np
import polars as pl

from lachesis.places.geometry import Floats

DAY_S = 86_400.0
J2000_S = 946_728_000.0
# The centre of the sun at sunrise, allowing for its size and for refraction.
HORIZON = np.radians(-0.833)
SEASONS = ("winter", "spring", "summer", "autumn")


def solar_days(time_s: Floats, lon: Floats) -> Floats:
    """Days on the local mean sun's clock, so that whole numbers are midnights."""
    return time_s / DAY_S + lon / 360


def daylight(day: Floats, lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """Sunrise and sunset on whole solar days. They meet in polar night."""
    noon_s = (day + 0.5 - lon / 360) * DAY_S
    elapsed = (noon_s - J2000_S) / DAY_S
    anomaly = np.radians(357.528 + 0.9856003 * elapsed)
    mean = np.radians(280.460 + 0.9856474 * elapsed)
    ecliptic = mean + np.radians(1.915 * np.sin(anomaly) + 0.020 * np.sin(2 * anomaly))
    tilt, north = np.radians(23.439), np.radians(lat)
    declination = np.arcsin(np.sin(tilt) * np.sin(ecliptic))
    ascension = np.arctan2(np.cos(tilt) * np.sin(ecliptic), np.cos(ecliptic))
    late_s = (((ascension - mean) / (2 * np.pi) + 0.5) % 1 - 0.5) * DAY_S
    cosine = (np.sin(HORIZON) - np.sin(north) * np.sin(declination)) / (
        np.cos(north) * np.cos(declination)
    )
    half_s = np.arccos(np.clip(cosine, -1, 1)) / (2 * np.pi) * DAY_S
    middle_s = noon_s + np.where(cosine > -1, late_s, 0)
    return middle_s - half_s, middle_s + half_s


def is_dark(time_s: Floats, lon: Floats, lat: Floats) -> np.ndarray:
    sunrise_s, sunset_s = daylight(np.floor(solar_days(time_s, lon)), lon, lat)
    return (time_s < sunrise_s) | (time_s >= sunset_s)


def by_day(stops: pl.DataFrame) -> pl.DataFrame:
    """Cut stops at midnights. Each piece has its stop's `row`, a `season`, and `day` and `night`,
    which are seconds."""
    start_s, end_s = (seconds(stops[name]) for name in ("start", "end"))
    lon, lat = stops["lon"].to_numpy(), stops["lat"].to_numpy()
    first = np.floor(solar_days(start_s, lon))
    counts = (np.floor(solar_days(end_s, lon)) - first).astype(np.int64) + 1
    row = np.repeat(np.arange(stops.height), counts)
    day = first[row] + np.arange(len(row)) - (counts.cumsum() - counts)[row]
    lon, lat = lon[row], lat[row]
    midnight_s = (day - lon / 360) * DAY_S
    since_s, until_s = (
        np.maximum(start_s[row], midnight_s),
        np.minimum(end_s[row], midnight_s + DAY_S),
    )
    sunrise_s, sunset_s = daylight(day, lon, lat)
    light_s = np.maximum(np.minimum(until_s, sunset_s) - np.maximum(since_s, sunrise_s), 0)
    month = pl.Series(day.astype(np.int32)).cast(pl.Date).dt.month().to_numpy()
    return pl.DataFrame(
        {
            "row": row,
            "season": pl.Series(SEASONS).gather((month // 3 + 2 * (lat < 0)) % 4),
            "day": light_s,
            "night": until_s - since_s - light_s,
        }
    )


def seconds(times: pl.Series) -> Floats:
    return times.dt.epoch("us").to_numpy() / 1e6
