"""Small tracks whose stops are known."""

from datetime import UTC, datetime, timedelta

import polars as pl

START = datetime(2024, 3, 4, tzinfo=UTC)
HOME, WORK = (11.0, 46.0), (11.05, 46.02)


def commute(subject="a", days=2, first_day=0, north=0.0):
    """Each day: two hours at home, 20 minutes' drive, two at work, the drive back, two at home.

    A fix a minute, wobbling by a few metres. Nights are gaps.
    """
    out = [step / 20 for step in range(1, 20)]
    shares = [0] * 121 + out + [1] * 121 + out[::-1] + [0] * 121
    return pl.DataFrame(
        {
            "subject": subject,
            "time": START + timedelta(days=day, hours=6, minutes=minute),
            "lon": round(HOME[0] + share * (WORK[0] - HOME[0]) + minute % 7 * 1e-5, 6),
            "lat": round(HOME[1] + share * (WORK[1] - HOME[1]) + minute % 5 * 1e-5 + north, 6),
        }
        for day in range(first_day, first_day + days)
        for minute, share in enumerate(shares)
    )


def as_csv(*tables):
    return pl.concat(tables).write_csv(datetime_format="%FT%T%.fZ").encode()
