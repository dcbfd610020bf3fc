"""How fast CSV and GPX are read, against pyarrow and gpxpy."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyarrow.csv

from benchmarks.harness import ISO, geolife, median_seconds, peer_seconds, show
from benchmarks.speed.options import options_for
from lachesis.io import Reading


def write_gpx(fixes: pl.DataFrame, path: Path) -> None:
    point = '<trkpt lat="{}" lon="{}"><ele>52.5</ele><time>{}</time></trkpt>\n'
    time = pl.col("time").dt.strftime(ISO)
    points = fixes.select(pl.format(point, "lat", "lon", time).str.join()).item()
    root = '<gpx version="1.1" creator="benchmark" xmlns="http://www.topografix.com/GPX/1/1">'
    path.write_text(f"{root}<trk><trkseg>\n{points}</trkseg></trk></gpx>")


def main() -> None:
    options = options_for(__doc__, peers=True)
    rows, points = options.scaled(1_000_000), options.scaled(200_000)
    fixes = geolife(options.data, rows)

    def race(title: str, path: Path, peer: str, theirs: float) -> list[object]:
        ours = median_seconds(lambda: list(Reading(path)), options.repeats)
        return [title, peer, theirs, ours, theirs / ours]

    with TemporaryDirectory() as folder:
        fixes.write_csv(csv := Path(folder, "fixes.csv"), datetime_format=ISO)
        write_gpx(fixes.head(points), gpx := Path(folder, "fixes.gpx"))
        pyarrow_s = median_seconds(lambda: pyarrow.csv.read_csv(csv), options.repeats)
        races = [race(f"CSV, {rows:,} rows", csv, "pyarrow", pyarrow_s)]
        gpxpy_s = peer_seconds(options.peers, "reading", gpx, options.repeats)
        races.append(race(f"GPX, {points:,} points", gpx, "gpxpy", gpxpy_s))
    show("Reading", ["File", "Peer", "Peer, s", "Lachesis, s", "× as fast"], races)


if __name__ == "__main__":
    main()
