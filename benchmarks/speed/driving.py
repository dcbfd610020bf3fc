"""The time and memory of aligning and scanning simulated drives at 25 Hz."""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import polars as pl

import lachesis
from benchmarks.harness import LACHESIS, median_seconds, process_cost, show
from benchmarks.speed.options import options_for
from lachesis.simulate.drives import START, Phone, simulate_drive

EVENTS = ("brake", "acceleration", "left_turn", "right_turn", "phone_moved")
_IN_A_NOTEBOOK = """
import sys, lachesis, polars as pl
from lachesis.tables.sensors import complete
fixes, sensors = map(pl.read_parquet, sys.argv[1:])
assert lachesis.analyze("driving", fixes, inputs={"sensors": complete(sensors)})["events"].height
"""


def an_hour() -> tuple[pl.DataFrame, pl.DataFrame]:
    drive = simulate_drive(route=60_000, phone=Phone(), events=EVENTS)
    within = pl.col("time") < START + timedelta(hours=1)
    return drive.fixes.filter(within), drive.sensors.filter(within)


def daily(table: pl.DataFrame, days: int) -> pl.DataFrame:
    return pl.concat(table.with_columns(pl.col("time") + timedelta(day)) for day in range(days))


def main() -> None:
    options = options_for(__doc__, data=False)
    repeats, hours = options.repeats, options.scaled(100)
    fixes, sensors = an_hour()
    seconds = median_seconds(
        lambda: lachesis.analyze("driving", fixes, inputs={"sensors": sensors}), repeats
    )
    rows: list[list[object]] = [["1 h, in a running notebook", seconds, "", ""]]
    with tempfile.TemporaryDirectory() as folder:
        csv, *files = (Path(folder, name) for name in ("hour.csv", "f.parquet", "s.parquet"))
        held = fixes.select("time", "lon", "lat", speed="speed_mps")
        phone = sensors.select("subject", "time", "ax", "ay", "az", "gx", "gy", "gz")
        phone.drop("subject").join_asof(held, on="time").write_csv(csv)
        command = [LACHESIS, "analyze", "driving", csv, "--out", Path(folder, "out")]
        rows.append(["1 h, from CSV to CSV", *vars(process_cost(command, repeats)).values()])
        for table, file in zip((fixes, phone), files, strict=True):
            daily(table, hours).write_parquet(file)
        cost = process_cost([sys.executable, "-c", _IN_A_NOTEBOOK, *files], 1)
        rows.append([f"{hours} h, from Parquet", *vars(cost).values()])
    show("Simulated drives at 25 Hz", ["", "Seconds", "CPU seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
