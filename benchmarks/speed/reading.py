"""How fast files are read, against pyarrow and gpxpy, and in how much memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
import pyarrow.csv

from benchmarks import harness
from lachesis.io import Reading

CSV_ROWS = 1_000_000
GPX_POINTS = 200_000
LARGE_CSV_ROWS = 20_000_000
LARGE_JSON_BYTES = 10**9

TIME = pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
STREAM = "import sys, lachesis.io; sum(map(len, lachesis.io.Reading(sys.argv[1])))"
GPXPY = """
import statistics, sys, timeit, gpxpy
def parse():
    with open(sys.argv[1]) as file:
        gpxpy.parse(file)
print(statistics.median(timeit.repeat(parse, "gc.enable()", number=1, repeat=int(sys.argv[2]))))
"""


def write_csv(fixes: pl.DataFrame, path: Path, rows: int) -> Path:
    with path.open("wb") as file:
        for start in range(0, rows, len(fixes)):
            copy = fixes.head(rows - start).with_columns(pl.format("{}-{}", "subject", start))
            copy.with_columns(TIME).write_csv(file, include_header=start == 0)
    return path


def write_gpx(fixes: pl.DataFrame, path: Path) -> Path:
    point = '<trkpt lat="{}" lon="{}"><ele>52.5</ele><time>{}</time></trkpt>\n'
    points = fixes.select(pl.format(point, "lat", "lon", TIME).str.join()).item()
    root = '<gpx version="1.1" creator="benchmark" xmlns="http://www.topografix.com/GPX/1/1">'
    path.write_text(f"{root}<trk><trkseg>\n{points}</trkseg></trk></gpx>")
    return path


def write_google(fixes: pl.DataFrame, path: Path) -> Path:
    locations = fixes.select(
        pl.struct(
            latitudeE7=(pl.col("lat") * 1e7).cast(pl.Int64),
            longitudeE7=(pl.col("lon") * 1e7).cast(pl.Int64),
            accuracy=20,
            source=pl.lit("WIFI"),
            deviceTag=1,
            timestamp=TIME,
        )
        .struct.json_encode()
        .str.join(",\n")
    ).item()
    with path.open("w") as file:
        file.write('{"locations": [' + locations)
        while file.tell() < LARGE_JSON_BYTES:
            file.write(",\n" + locations)
        file.write("]}")
    return path


def main() -> None:
    arguments = harness.arguments(__doc__)
    fixes = harness.geolife(arguments.data, CSV_ROWS)

    def ours(path: Path) -> float:
        return harness.median_seconds(lambda: list(Reading(path)), arguments.repeats)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        csv = write_csv(fixes, folder / "fixes.csv", CSV_ROWS)
        peer = harness.median_seconds(lambda: pyarrow.csv.read_csv(csv), arguments.repeats)
        races = [(f"CSV, {CSV_ROWS:,} rows", "pyarrow", peer, ours(csv))]
        if arguments.peers:
            gpx = write_gpx(fixes.head(GPX_POINTS), folder / "fixes.gpx")
            command = [arguments.peers, "-c", GPXPY, gpx, str(arguments.repeats)]
            peer = float(subprocess.check_output(command))
            races.append((f"GPX, {GPX_POINTS:,} points", "gpxpy", peer, ours(gpx)))
        harness.show(
            "Reading",
            ["File", "Peer", "Peer, s", "Lachesis, s", "Times as fast"],
            [(*race, race[2] / race[3]) for race in races],
        )

        large = {
            f"CSV, {LARGE_CSV_ROWS:,} rows": write_csv(fixes, csv, LARGE_CSV_ROWS),
            "Google Records, 1 GB": write_google(fixes, folder / "Records.json"),
        }
        costs = {
            label: harness.process_cost([sys.executable, "-c", STREAM, path], repeats=1)
            for label, path in large.items()
        }
        harness.show(
            "Streaming, as a whole process",
            ["File", "Seconds", "CPU seconds", "Peak MB"],
            [
                (label, cost.seconds, cost.cpu_seconds, cost.peak_mb)
                for label, cost in costs.items()
            ],
        )


if __name__ == "__main__":
    main()
