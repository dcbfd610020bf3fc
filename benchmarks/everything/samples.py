"""A simulated file for each reader, laid out as the program that makes such files would."""

import json
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from operator import xor
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
import pyogrio
from fitdecode.utils import compute_crc

import lachesis
from benchmarks.everything.workloads import LARGE_TIMES_USUAL, PEOPLE, SEED
from benchmarks.harness import ISO
from lachesis.simulate.demos.commuters import DAYS
from lachesis.simulate.drives import Phone, simulate_drive

SMALL_ROWS = 1_000
FIT_EPOCH_S = 631_065_600
TIME = pl.col("time").dt.strftime(ISO)
UNIX_S = pl.col("time").dt.epoch("s")
LAT_E7, LON_E7 = ((pl.col(name) * 1e7).cast(pl.Int64) for name in ("lat", "lon"))


@dataclass(frozen=True)
class Sample:
    reader: str  # its module in lachesis.io.formats, and its function
    suffix: str
    usual: int  # rows
    write: Callable[[pl.DataFrame, Path], object]

    def rows(self, size: str) -> int:
        return SMALL_ROWS if size == "small" else LARGE_TIMES_USUAL * self.usual

    def file(self, size: str, folder: Path) -> Path:
        path = folder / f"simulated-{self.reader}-{self.rows(size)}{self.suffix}"
        if not path.exists():
            people = pl.scan_parquet(PEOPLE.files(size, folder)["fixes"])
            twins = people.with_columns(pl.col("subject") + "-twin")  # for the longest files
            fixes = pl.concat([people, twins]).head(self.rows(size)).collect()
            # One person after another, for the formats that name nobody.
            later = pl.duration(days=(DAYS + 1) * pl.col("subject").rle_id())
            draft = path.with_name(f"draft{self.suffix}")
            self.write(
                fixes.with_columns(pl.col("time") + later, pl.col("lon", "lat").round(6)), draft
            )
            draft.rename(path)
        return path


def _lines(fixes: pl.DataFrame, line: pl.Expr, between: str = "\n") -> str:
    return fixes.select(line.str.join(between)).item()


def _text(line: pl.Expr, start: str = "", between: str = "\n", end: str = "\n") -> Callable:
    return lambda fixes, path: path.write_text(start + _lines(fixes, line, between) + end, "utf-8")


def _record(**fields: object) -> pl.Expr:
    return pl.struct(**fields).struct.json_encode()


def _zip(path: Path, members: Mapping[str, str | bytes]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def _geolife(fixes: pl.DataFrame, path: Path) -> None:
    header = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255\n0\n"
    moment = pl.col("time").dt.strftime("%Y-%m-%d,%H:%M:%S")
    line = pl.format("{},{},0,492,{},{}\n", "lat", "lon", UNIX_S / 86_400 + 25_569, moment)
    days = fixes.group_by("subject", pl.col("time").dt.date()).agg(line.str.join()).sort("time")
    _zip(path, {f"{who}/Trajectory/{day}.plt": header + rows for who, day, rows in days.rows()})


def _shapefile(fixes: pl.DataFrame, path: Path) -> None:
    with TemporaryDirectory() as folder:
        lachesis.export(fixes, source := Path(folder, "fixes.gpkg"))
        about, table = pyogrio.read_arrow(source)
        source.unlink()
        pyogrio.write_arrow(
            table.drop_columns("time").append_column("time", fixes.select(TIME).to_arrow()[0]),
            Path(folder, "fixes.shp"),
            geometry_name=about["geometry_name"],
            geometry_type="Point",
            crs=about["crs"],
        )
        _zip(path, {part.name: part.read_bytes() for part in Path(folder).iterdir()})


def _fit(fixes: pl.DataFrame, path: Path) -> None:
    # Defines message 20, a record, as a timestamp, a latitude and a longitude.
    body = struct.pack("<BBBHB9B", 0x40, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    rows = fixes.select(UNIX_S - FIT_EPOCH_S, (pl.col("lat", "lon") * 2**31 / 180).cast(pl.Int32))
    body += b"".join(struct.pack("<xIii", *row) for row in rows.iter_rows())
    content = struct.pack("<BBHI4s", 12, 16, 100, len(body), b".FIT") + body
    path.write_bytes(content + struct.pack("<H", compute_crc(content)))


def _nmea(fixes: pl.DataFrame, path: Path) -> None:
    sentences = []
    for time, lat, lon in fixes.select("time", pl.col("lat", "lon").abs()).iter_rows():
        where = f"{lat // 1 * 100 + lat % 1 * 60:09.4f},N,{lon // 1 * 100 + lon % 1 * 60:010.4f},W"
        sentences.append(f"GPGGA,{time:%H%M%S},{where},1,08,1.2,180.0,M,,M,,")
        sentences.append(f"GPRMC,{time:%H%M%S},A,{where},0.1,90.0,{time:%d%m%y},,")
    path.write_text("".join(f"${each}*{reduce(xor, each.encode()):02X}\n" for each in sentences))


def _timeline(fixes: pl.DataFrame, path: Path, segment: pl.Expr, point: pl.Expr, key: str) -> None:
    """Google's exports hold a segment for each stretch of time, with its points in a list."""
    hours = fixes.group_by(start=pl.col("time").dt.truncate("2h"), maintain_order=True)
    segments = hours.agg(point.alias("points")).select(segment).to_series().to_list()
    path.write_text(json.dumps({key: segments} if key else segments, indent=2))


def _sensor_logger(fixes: pl.DataFrame, path: Path) -> None:
    """A recording at 100 Hz, with as many samples as there are rows."""
    # At town speeds, a sample is well under 0.25 m on from the last.
    drive = simulate_drive(route=max(len(fixes) / 4, 500), phone=Phone(rate_hz=100), seed=SEED)
    samples = drive.sensors.head(len(fixes))

    def table(rows: pl.DataFrame, **columns: str) -> str:
        elapsed = (pl.col("time") - drive.start).dt.total_microseconds() / 1e6
        return rows.select(
            pl.col("time").dt.epoch("ns"), seconds_elapsed=elapsed, **columns
        ).write_csv()

    located = drive.fixes.filter(pl.col("time") <= samples["time"][-1])
    files = {
        "Metadata.csv": "version,device name,platform,appVersion\n3,Simulated,android,1.3\n",
        "TotalAcceleration.csv": table(samples, z="az", y="ay", x="ax"),
        "Gyroscope.csv": table(samples, z="gz", y="gy", x="gx"),
        "Location.csv": table(located, speed="speed_mps", longitude="lon", latitude="lat"),
    }
    _zip(path, files)


_PATH = pl.struct(startTime=pl.col("start").dt.strftime(ISO), timelinePath="points")
_ANDROID = partial(
    _timeline,
    segment=_PATH,
    point=pl.struct(point=pl.format("{}°, {}°", "lat", "lon"), time=TIME),
    key="semanticSegments",
)
_IOS = partial(
    _timeline,
    segment=_PATH,
    point=pl.struct(
        point=pl.format("geo:{},{}", "lat", "lon"),
        durationMinutesOffsetFromStartTime=(UNIX_S % 7_200 / 60).cast(pl.String),
    ),
    key="",
)
_HISTORY = partial(
    _timeline,
    segment=pl.struct(activitySegment=pl.struct(simplifiedRawPath=pl.struct("points"))),
    point=pl.struct(latE7=LAT_E7, lngE7=LON_E7, timestamp=TIME),
    key="timelineObjects",
)
_RECORDS = _text(
    _record(latitudeE7=LAT_E7, longitudeE7=LON_E7, accuracy=20, deviceTag=1, timestamp=TIME),
    *('{"locations": [', ",\n", "]}"),
)
_TCX = _text(
    pl.format(
        "<Trackpoint><Time>{}</Time><Position><LatitudeDegrees>{}</LatitudeDegrees>"
        "<LongitudeDegrees>{}</LongitudeDegrees></Position></Trackpoint>",
        *(TIME, "lat", "lon"),
    ),
    start="<TrainingCenterDatabase><Activities><Activity><Lap><Track>",
    end="</Track></Lap></Activity></Activities></TrainingCenterDatabase>",
)
_OWNTRACKS = _record(_type=pl.lit("location"), tst=UNIX_S, lat="lat", lon="lon", acc=12, batt=80)
_REC = _text(pl.format("{}\t*\t{}", TIME, _OWNTRACKS))
_JSON = _text(_record(subject="subject", time=TIME, lon="lon", lat="lat"), "[", ",\n", "]")

# Whole studies come as tables. The other formats hold one device's weeks, or one outing.
SAMPLES = {
    "csv": Sample("delimited.read", ".csv", 300_000, lachesis.export),
    "parquet": Sample("parquet.read", ".parquet", 300_000, lachesis.export),
    "geolife": Sample("geolife.read", ".zip", 100_000, _geolife),
    "xlsx": Sample("workbooks.read", ".xlsx", 20_000, lachesis.export),
    "gpkg": Sample("gis.read", ".gpkg", 20_000, lachesis.export),
    "shapefile": Sample("gis.read", ".zip", 20_000, _shapefile),
    "geojson": Sample("geojson.read", ".geojson", 20_000, lachesis.export),
    "json": Sample("json_records.read", ".json", 20_000, _JSON),
    "gpx": Sample("gpx.read", ".gpx", 10_000, lachesis.export),
    "kml": Sample("kml.read", ".kml", 10_000, lachesis.export),
    "tcx": Sample("tcx.read", ".tcx", 5_000, _TCX),
    "fit": Sample("fit.read", ".fit", 5_000, _fit),
    "nmea": Sample("nmea.read", ".nmea", 10_000, _nmea),
    "owntracks-rec": Sample("owntracks.read_rec", ".rec", 10_000, _REC),
    "owntracks-json": Sample(
        "owntracks.read_json", ".json", 10_000, _text(_OWNTRACKS, "[", ",", "]")
    ),
    "google-records": Sample("google.read_records", ".json", 50_000, _RECORDS),
    "google-android": Sample("google.read_android", ".json", 20_000, _ANDROID),
    "google-ios": Sample("google.read_ios", ".json", 20_000, _IOS),
    "google-history": Sample("google.read_history", ".json", 10_000, _HISTORY),
    "sensor-logger": Sample("sensor_apps.read", ".zip", 60_000, _sensor_logger),
}
# These pass over a file, or refuse it.
READ_NOTHING = {
    "geolife.read_with_the_tracks",
    "gis.read_with_the_shapes",
    "sensor_apps.pass_over",
    "unread.refuse",
}
