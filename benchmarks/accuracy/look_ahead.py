"""Run `lachesis analyze look-ahead` on the Shanghai taxis, and score the table that it writes.

The scoring here shares no code with the product's own scorecard.
"""

import argparse
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import lachesis
from benchmarks.harness import LACHESIS, show

TAXIS = "fleet/shanghai_taxi_2007_dev.parquet"
TOP_SPEED_MPS = 55
METRES_PER_DEGREE = 111_195


def metres(start: str, end: str) -> pl.Expr:
    """Between two positions, each given by the prefix of its `lon` and `lat`."""
    east = (pl.col(f"{end}lon") - pl.col(f"{start}lon")) * pl.col("lat").radians().cos()
    north = pl.col(f"{end}lat") - pl.col(f"{start}lat")
    return (east**2 + north**2).sqrt() * METRES_PER_DEGREE


def pairs(fixes: pl.DataFrame, test_from: datetime) -> pl.DataFrame:
    """Each scored fix, with the two before it and the one nearest to a minute later."""
    fixes = fixes.select(pl.col("subject").cast(pl.String), "time", "lon", "lat")
    moment = pl.col("time", "lon", "lat")
    seconds_before = (pl.col("time") - pl.col("last_time")).dt.total_seconds()
    seconds_after = (pl.col("real_time") - pl.col("time")).dt.total_seconds()
    return (
        fixes.with_columns(
            moment.shift(1).over("subject").name.prefix("last_"),
            moment.shift(2).over("subject").name.prefix("third_"),
            due=pl.col("time") + timedelta(seconds=60),
        )
        .filter(pl.col("time") >= test_from)
        .join_asof(
            fixes.select("subject", moment.name.prefix("real_")),
            left_on="due",
            right_on="real_time",
            by="subject",
            strategy="nearest",
            check_sortedness=False,
        )
        .filter(
            seconds_before.is_between(1, 90),
            seconds_after.is_between(55, 65),
            metres("last_", "") <= TOP_SPEED_MPS * seconds_before,
            metres("", "real_") <= TOP_SPEED_MPS * seconds_after,
        )
        .with_columns(steps=60 / seconds_before)
    )


def score(fixes: pl.DataFrame, test_from: datetime, out: Path) -> None:
    predictions = pl.read_csv(
        out / "predictions.csv", try_parse_dates=True, schema_overrides={"subject": pl.String}
    ).rename({"lon": "ours_lon", "lat": "ours_lat", "from_lon": "lon", "from_lat": "lat"})
    expected = pairs(fixes, test_from)
    scored = expected.join(predictions, ["subject", "time", "lon", "lat"])
    if scored.height != expected.height:
        raise SystemExit(f"{expected.height - scored.height} predictions are missing.")
    for name in ("lon", "lat"):
        now, last, third = (pl.col(prefix + name) for prefix in ("", "last_", "third_"))
        scored = scored.with_columns(
            pl.mean_horizontal(now, last, third).alias(f"rolling_{name}"),
            (now + (now - last) * pl.col("steps")).alias(f"constant_{name}"),
        )
    methods = {"Staying put": "", "Rolling average of three": "rolling_"}
    methods |= {"Constant velocity": "constant_", "Lachesis": "ours_"}
    errors = {
        name: scored.select(metres(each, "real_").mean()).item() for name, each in methods.items()
    }
    show(
        f"{scored.height:,} predictions; the 90% region held {coverage(scored):.1%}",
        ["Method", "Mean error, m", "÷ staying put"],
        ((name, error, error / errors["Staying put"]) for name, error in errors.items()),
    )
    for name in ("look_ahead_scorecard", "learning_curve"):
        table = pl.read_csv(out / f"{name}.csv")
        show(f"The product's own {name}", table.columns, table.rows())


def coverage(scored: pl.DataFrame) -> float:
    east = (pl.col("real_lon") - pl.col("ours_lon")) * pl.col("lat").radians().cos()
    north, bearing = pl.col("real_lat") - pl.col("ours_lat"), pl.col("bearing_deg").radians()
    along = (east * bearing.sin() + north * bearing.cos()) / pl.col("major_m")
    across = (east * bearing.cos() - north * bearing.sin()) / pl.col("minor_m")
    return scored.select(((along**2 + across**2).sqrt() * METRES_PER_DEGREE <= 1).mean()).item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder that holds {TAXIS}")
    parser.add_argument("--positions-only", action="store_true", help="no speed, heading or fare")
    parser.add_argument("--out", type=Path, help="a folder in which to keep the results")
    options = parser.parse_args()
    source = options.data / TAXIS
    fixes = lachesis.read(source, extras=False)
    test_from = fixes["time"].sort()[int(0.8 * fixes.height)]
    with TemporaryDirectory() as folder:
        if options.positions_only:
            source = Path(folder, "positions.parquet")
            fixes.select("subject", "time", "lon", "lat").write_parquet(source)
        out, start = options.out or Path(folder, "out"), time.perf_counter()
        command = [LACHESIS, "analyze", "look-ahead", source, "--out", out]
        subprocess.run([*command, "--set", f"test_from={test_from.isoformat()}"], check=True)
        show("The whole command", ["Seconds"], [[time.perf_counter() - start]])
        score(fixes, test_from, out)


if __name__ == "__main__":
    main()
