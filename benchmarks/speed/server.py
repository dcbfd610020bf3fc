"""Time upload → PostGIS → Celery → stays over REST, and weigh the worker during large imports."""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import ISO, SAME_STAYS, Rows, geolife, peer_seconds, show
from benchmarks.serving import Client, serving
from benchmarks.speed.options import Options, options_for


def upload_to_stays(client: Client, source: Path, clean: bool) -> tuple[float, ...]:
    """Seconds until the file is sent, its fixes stored, its stays found, and these fetched."""
    project = client.new_project()
    start = time.perf_counter()
    upload = project.send(source)
    sent = time.perf_counter()
    project.finished(upload)
    stored = time.perf_counter()
    run = project.run("stays", clean=clean, **SAME_STAYS)
    found = time.perf_counter()
    project.get(run["outputs"]["stays"] + "?format=csv")
    return sent - start, stored - sent, found - stored, time.perf_counter() - start


def beside_trackintel(options: Options, client: Client, folder: Path) -> Rows:
    source = folder / "fixes.csv"
    geolife(options.data, options.scaled(1_000_000)).write_csv(source, datetime_format=ISO)
    theirs = peer_seconds(options.peers, "stays", "trackintel_from_csv", source, options.repeats)
    yield "trackintel, in memory", "", "", "", theirs, 1.0
    for name, clean in (("Lachesis", False), ("with cleaning", True)):
        runs = [upload_to_stays(client, source, clean) for _ in range(options.repeats)]
        medians = [statistics.median(column) for column in zip(*runs, strict=True)]
        yield name, *medians, theirs / medians[-1]


def write_google(fixes: pl.DataFrame, path: Path, size_bytes: int) -> None:
    """The same records over and over."""
    record = pl.struct(
        latitudeE7=(pl.col("lat") * 1e7).cast(pl.Int64),
        longitudeE7=(pl.col("lon") * 1e7).cast(pl.Int64),
        accuracy=20,
        source=pl.lit("WIFI"),
        deviceTag=1,
        timestamp=pl.col("time").dt.strftime(ISO),
    )
    locations = fixes.select(record.struct.json_encode().str.join(",\n")).item()
    with path.open("w") as file:
        file.write('{"locations": [' + locations)
        while file.tell() < size_bytes:
            file.write(",\n" + locations)
        file.write("]}")


def large_imports(options: Options, client: Client, folder: Path) -> Rows:
    table, records = folder / "fixes.csv", folder / "Records.json"
    fixes = geolife(options.data, options.scaled(20_000_000))
    fixes.write_csv(table, datetime_format=ISO)
    write_google(fixes.head(options.scaled(2_900_000)), records, options.scaled(10**9))
    del fixes
    for source in (table, records):
        start = time.perf_counter()
        report = client.new_project().upload(source)["report"]
        seconds, size_mb = time.perf_counter() - start, source.stat().st_size / 1e6
        yield source.name, size_mb, f"{report['fixes']:,}", seconds, client.workers_peak_mb()


def main() -> None:
    options = options_for(__doc__, peers=True, parts=["race", "imports"])
    with TemporaryDirectory() as folder, serving() as client:
        given = options, client, Path(folder)
        if "race" in options.only:
            header = ["1M fixes", "Send", "Import", "Run", "In all", "× as fast"]
            show("Upload to stays, seconds", header, beside_trackintel(*given))
        if "imports" in options.only:
            header = ["File", "MB", "Fixes", "Seconds", "Worker's peak so far, MB"]
            show("Large imports", header, large_imports(*given))


if __name__ == "__main__":
    main()
