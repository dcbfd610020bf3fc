"""The apps that keep each sensor in a file of its own."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from lachesis.errors import InputError
from lachesis.io import text
from tests.io.samples import utc, zipped
from tests.io.sensors.recordings import (
    GRAVITY,
    START,
    A,
    G,
    W,
    asked,
    assert_samples,
    elapsed,
    load,
    recording,
)
from tests.shared_data import real_file

CLEAN = recording()
# The gyroscope runs at a rate of its own.
FASTER = recording(rate_hz=80)
FIXES = CLEAN.gather_every(25)
METADATA = (
    "version,device name,platform,appVersion,device id,standardisation\n3,Fone,{},1.3,{},{}\n"
)


def sensor_logger(platform="android", phone="00000000-0000", standardised="false"):
    def sensor(table, **columns):
        time = {"time": pl.col("time").dt.epoch("ns"), "seconds_elapsed": elapsed()}
        return table.select(**time, **columns).write_csv()

    def axes(values):
        return dict(reversed([*zip("xyz", values, strict=True)]))

    sign = -1 if (platform, standardised) == ("ios", "false") else 1
    linear = [sign * (pl.col(name) - pull) for name, pull in zip(A, GRAVITY, strict=True)]
    return {
        "Accelerometer.csv": sensor(CLEAN, **axes(linear)),
        "Annotation.csv": "",
        "Gravity.csv": sensor(CLEAN, **axes(sign * GRAVITY)),
        "Gyroscope.csv": sensor(FASTER, **axes(W)),
        "Location.csv": sensor(FIXES, speed="speed", longitude="lon", latitude="lat"),
        "Metadata.csv": METADATA.format(platform, phone, standardised),
        "WristMotion.csv": sensor(CLEAN, accelerationX=1, accelerationY=1, accelerationZ=1),
    }


def phyphox(**options):
    def sensor(table, pattern, names):
        columns = {pattern.format(axis): name for axis, name in zip("xyz", names, strict=False)}
        return table.select(elapsed().alias("Time (s)"), **columns).write_csv(**options)

    log = pl.DataFrame(
        {
            "event": ["START", "PAUSE", "START"],
            "experiment time": [0.0, 3.99, 3.99],
            "system time": START.timestamp() + np.array([0, 3.99, 63.99]),
        }
    )
    located = FIXES.select(
        elapsed().alias("Time (s)"),
        pl.col("lat").alias("Latitude (°)"),
        pl.col("lon").alias("Longitude (°)"),
    )
    return {
        "Accelerometer.csv": sensor(CLEAN, "Acceleration {} (m/s^2)", A),
        "Gyroscope.csv": sensor(FASTER, "{} (rad/s)", W),
        "Linear Accelerometer.csv": sensor(CLEAN, "{} (m/s^2)", W),
        "Location.csv": located.write_csv(**options),
        "meta/time.csv": log.write_csv(**options),
    }


@pytest.mark.parametrize(
    ("platform", "standardised"), [("android", "false"), ("ios", "false"), ("ios", "true")]
)
def test_sensor_logger_gives_one_convention_on_any_phone(
    tmp_path, monkeypatch, platform, standardised
):
    monkeypatch.setattr(text, "BLOCK_BYTES", 7_000)
    loaded = load(zipped(tmp_path / "ride.zip", sensor_logger(platform, standardised=standardised)))
    assert_samples(loaded, CLEAN)
    assert loaded.tracks.select("subject", "time", "speed_mps").rows() == [
        ("ride", time, 13.5) for time in FIXES["time"]
    ]
    assert loaded.report.notes == []


def test_a_phone_is_one_subject_and_nameless_exports_are_several(tmp_path):
    for folder, phone in [("a", "1234abcd-99"), ("b", "1234abcd-99"), ("c", ""), ("d", "")]:
        (tmp_path / folder).mkdir()
        zipped(tmp_path / folder / "ride.zip", sensor_logger(phone=phone))
    loaded = load(tmp_path)
    for table in (loaded.samples, loaded.tracks):
        assert set(table["subject"]) == {"Fone 1234abcd", "c/ride", "d/ride"}
    assert loaded.samples.height == 600


def test_a_part_of_an_export_asks_for_the_rest(write):
    files = sensor_logger()
    with pytest.raises(InputError, match="Give the whole zip or folder"):
        load(write(files["Accelerometer.csv"], "Accelerometer.csv"))
    assert load(write(files["Location.csv"], "Location.csv")).tracks.height == 8


@pytest.mark.parametrize("options", [{}, {"separator": ";", "decimal_comma": True}])
def test_phyphox_is_dated_across_its_pauses(tmp_path, options):
    loaded = load(zipped(tmp_path / "ride.zip", phyphox(**options)))
    resumed = pl.col("time") + pl.duration(seconds=(elapsed() >= 4) * 60)
    assert_samples(loaded, CLEAN.with_columns(resumed))
    assert loaded.tracks["time"].equals(FIXES.select(resumed)["time"])


def test_a_phyphox_workbook_reads_as_its_zip_does(tmp_path):
    files = phyphox() | {"meta/device.csv": "property,value\nversion,1.1\n"}
    titles = {"meta/time.csv": "Metadata Time", "meta/device.csv": "Metadata Device"}
    with xlsxwriter.Workbook(tmp_path / "ride.xlsx") as book:
        for name, content in files.items():
            pl.read_csv(content.encode()).write_excel(book, titles.get(name, name[:-4]))
    from_book, from_zip = load(tmp_path / "ride.xlsx"), load(zipped(tmp_path / "ride.zip", files))
    assert_samples(from_book, from_zip.samples)
    assert from_book.tracks["time"].equals(from_zip.tracks["time"])


def test_phyphox_with_no_log_asks_once_for_its_start(tmp_path):
    files = phyphox()
    del files["meta/time.csv"]
    path = zipped(tmp_path / "Ride 2024-06-15 12-30-00.zip", files)
    assert asked(path) == {"started": "2024-06-15T12:30:00", "timezone": "Europe/Berlin"}
    loaded = load(path, **asked(path))
    assert_samples(loaded, CLEAN)
    assert loaded.tracks["time"].equals(FIXES["time"])


@pytest.mark.parametrize(
    ("name", "answers", "samples", "fixes", "first"),
    [
        ("sensor_logger_android.zip", {}, 3559, 60, utc(2024, 2, 11, 15, 2, 1)),
        ("phyphox_ios.zip", {}, 2990, 65, utc(2025, 6, 4, 11, 41, 44)),
        ("androsensor.csv.gz", {"timezone": "UTC"}, 240, 120, utc(2018, 8, 7, 18, 41, 42)),
        (
            "physics_toolbox.csv.gz",
            {"started": "2020-05-01", "timezone": "UTC"},
            6001,
            0,
            utc(2020, 5, 1, 8, 32, 38),
        ),
    ],
)
def test_real_exports_import_or_ask(name, answers, samples, fixes, first):
    path = real_file(f"sensors/app_exports/{name}")
    assert not answers or asked(path).keys() == answers.keys()
    loaded = load(path, **answers)
    assert (loaded.samples.height, loaded.report.fixes, loaded.report.skipped) == (
        samples,
        fixes,
        {},
    )
    assert timedelta(0) <= loaded.samples["time"][0] - first < timedelta(seconds=1)
    strength = np.linalg.norm(loaded.samples.select(A).to_numpy(), axis=1)
    assert np.median(strength) == pytest.approx(G, rel=0.15)
