"""One table of samples, however it is laid out, gives the same samples and fixes."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lachesis
from lachesis.errors import InputError
from lachesis.io import text
from lachesis.tables.sensors import SAMPLES, arrange_samples
from tests.io.samples import utc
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

CLEAN = recording()
BARE = CLEAN.drop("lon", "lat", "speed")
ROW = pl.int_range(pl.len())
SECONDS = [START + timedelta(seconds=n) for n in range(8)]


def renamed(pattern, columns, factor=1):
    return [
        (pl.col(name) * factor).alias(pattern.format(axis))
        for name, axis in zip(columns, "xyz", strict=True)
    ]


def without_gravity():
    return [pl.col(name) - pull for name, pull in zip(A, GRAVITY, strict=True)]


@pytest.fixture
def save(write):
    return lambda table, name="drive.csv": write(table.write_csv(), name)


@pytest.fixture
def few_rows_a_block(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 7_000)


LAID_OUT = {
    "fixed": CLEAN,
    "newest first": CLEAN.reverse(),
    "GPS on some rows": CLEAN.with_columns(
        pl.when(ROW % 25 == 0).then(pl.col("lon", "lat", "speed"))
    ),
    "Unix milliseconds": CLEAN.with_columns(pl.col("time").dt.epoch("ms")),
    "whole seconds": CLEAN.with_columns(pl.col("time").dt.truncate("1s")),
    "in g": CLEAN.with_columns(pl.col(A) / G),
    "in mg": CLEAN.with_columns(pl.col(A) / G * 1000),
    "stated units": CLEAN.with_columns(
        *renamed("Accel {} (g)", A, 1 / G), *renamed("{}_gyro [°/s]", W, 180 / np.pi)
    ).drop(*A, *W),
    "gravity apart": CLEAN.with_columns(
        *without_gravity(),
        **{f"grav_{axis}": pull for axis, pull in zip("xyz", GRAVITY, strict=True)},
    ),
    "with and without gravity": CLEAN.with_columns(*renamed("gF{}", A, 1 / G), *without_gravity()),
}


@pytest.mark.parametrize("name", LAID_OUT)
def test_layouts_read_alike(save, name):
    loaded = load(save(LAID_OUT[name]))
    assert_samples(loaded, CLEAN)
    assert loaded.samples.schema == SAMPLES
    assert loaded.tracks["time"].to_list() == SECONDS
    assert loaded.tracks.width == len(["subject", "time", "lon", "lat", "device", "speed"])
    assert (loaded.report.rows, loaded.report.samples, loaded.report.fixes) == (200, 200, 8)


@pytest.mark.parametrize("name", ["fixed", "whole seconds", "GPS on some rows"])
def test_blocks_leave_no_seams(save, few_rows_a_block, name):
    loaded = load(save(LAID_OUT[name]))
    assert loaded.tracks["time"].to_list() == SECONDS
    assert loaded.samples.height == 200
    assert (loaded.samples["time"] - CLEAN["time"]).abs().max() < timedelta(seconds=0.2)


def test_other_containers_read_alike(write, tmp_path):
    CLEAN.write_parquet(tmp_path / "drive.parquet")
    lachesis.export(CLEAN, tmp_path / "drive.xlsx")
    commas = write("Drive 7\n\n" + CLEAN.write_csv(separator=";", decimal_comma=True))
    for path in (tmp_path / "drive.parquet", commas):
        assert_samples(load(path), CLEAN)
    assert_samples(load(tmp_path / "drive.xlsx", timezone="UTC"), CLEAN)
    assert lachesis.read_sensors(CLEAN.to_pandas())["az"].to_list() == pytest.approx(CLEAN["az"])


def test_a_held_position_is_a_fix_while_parked_but_not_in_a_tunnel(save):
    held = pl.when(elapsed().is_between(2, 7, "left")).then(13.4004).otherwise("lon")
    for speed, seconds in [(0, [0, 1, 2, 4, 5, 6, 7]), (13.5, [0, 1, 2, 7])]:
        fixes = load(save(CLEAN.with_columns(lon=held, speed=speed))).tracks
        assert fixes["time"].to_list() == [SECONDS[n] for n in seconds]


def test_positions_on_every_row_are_thinned(save):
    fixes = load(save(CLEAN.with_columns(lon=13.4 + elapsed() * 2e-4))).tracks
    assert set(fixes["time"].diff().drop_nulls()) == {timedelta(seconds=0.2)}
    assert set(fixes["speed_mps"]) == {13.5}


def test_gps_may_come_late(save, few_rows_a_block):
    late = pl.when(elapsed() >= 6).then(pl.col("lon", "lat")).otherwise(0)
    assert load(save(CLEAN.with_columns(late))).tracks["time"].to_list() == SECONDS[6:]


@pytest.mark.parametrize("positions", [[], ["lon", "lat"]])
def test_a_speed_and_a_mode_with_no_positions_stay_with_the_samples(save, positions):
    table = CLEAN.drop("lon", "lat").with_columns(**dict.fromkeys(positions))
    loaded = load(save(table.with_columns(mode=pl.lit("bus"))))
    assert loaded.tracks.is_empty()
    assert set(loaded.samples["speed_mps", "mode"].rows()) == {(13.5, "bus")}


def test_a_bare_x_and_y_are_positions_unless_they_count_from_the_start(save):
    metres = {"x": elapsed().floor() * 13, "y": pl.lit(0)}
    assert load(save(BARE.with_columns(**metres))).tracks.is_empty()
    on_a_grid = BARE.with_columns(**metres).with_columns(pl.col("x") + 4e5, pl.col("y") + 5.8e6)
    assert list(asked(save(on_a_grid))) == ["crs"]
    assert load(save(on_a_grid), crs="EPSG:32633").tracks.height == 8


def test_sensors_that_take_turns_are_brought_together(save):
    turns = BARE.with_columns(
        pl.when(ROW % 2 == 1).then(pl.col(A)), pl.when(ROW % 2 == 0).then(pl.col(W))
    )
    loaded = load(save(turns))
    assert_samples(loaded, CLEAN.gather_every(2, 1), within=0.02)
    assert loaded.report.skipped == {}


def test_bare_axes_that_tremble_about_gravity_are_an_accelerometer(save):
    assert_samples(load(save(BARE.select("time", *renamed("{}", A)))), CLEAN, A)


def test_bad_rows_are_counted(write):
    header, *lines = BARE.write_csv().splitlines()
    lines[3] = "never,1,2,3,0,0,0"
    lines[4] = lines[4][:31] + ",1,lots,3,,,"
    lines[5] = lines[5][:31] + ",,,,,,"
    report = load(write("\n".join([header, "", *lines, header, ""]))).report
    assert report.skipped == {"bad_time": 1, "bad_sample": 1, "no_sample": 1}
    assert (report.rows, report.samples) == (200, 197)
    assert "line 7 has a sample that cannot be read (1, lots, 3)" in " ".join(report.notes)


def test_a_held_position_does_not_excuse_unreadable_samples(save):
    bracketed = pl.col("gz").cast(pl.String).str.replace("^-(.*)", "($1)")
    with pytest.raises(InputError, match="too many to skip"):
        load(save(CLEAN.with_columns(bracketed)))


def test_times_of_day_ask_for_their_date_and_run_past_midnight(save):
    late = recording(start=utc(2024, 6, 15, 23, 59, 57)).drop("lon", "lat", "speed")
    for form in ("%T:%3f0", "%T:0%3f", "%T%.3f"):
        path = save(late.with_columns(pl.col("time").dt.strftime(form)), "2024-06-1523.59.57.csv")
        assert asked(path) == {"started": "2024-06-15", "timezone": None}
        assert_samples(load(path, started="2024-06-15", timezone="UTC"), late)


@pytest.mark.parametrize(
    ("name", "count"),
    [("t", elapsed()), ("millis", elapsed() * 1e3 + 40_000), ("timestamp", elapsed() * 1e9 + 2e15)],
)
def test_a_stopwatch_asks_for_its_start(save, name, count):
    path = save(BARE.select(count.alias(name), *A, *W))
    assert list(asked(path, started="2024-06-15", timezone="UTC")) == ["started"]
    assert_samples(load(path, started="2024-06-15 12:30", timezone="Europe/Rome"), CLEAN)
    assert_samples(load(path, started=START), CLEAN)


def test_recordings_on_one_stopwatch_are_not_mixed(save):
    one = BARE.with_columns(time=elapsed())
    with pytest.raises(InputError, match="line 202: the time goes back"):
        load(save(pl.concat([one, one])), started=START)
    path = save(pl.concat(one.with_columns(trip=pl.lit(trip)) for trip in "ab"))
    columns = asked(path, started=START)["columns"]
    samples = load(path, started=START, columns=columns).samples
    assert samples["subject"].value_counts().sort("subject").rows() == [("a", 200), ("b", 200)]


def test_subjects_are_never_merged_silently(save):
    both = pl.concat(CLEAN.with_columns(driver=pl.lit(name)) for name in ("Bo", "Ada")).sort("time")
    assert asked(save(both))["columns"]["subject"] == "driver"
    loaded = load(save(both.rename({"driver": "user"})))
    assert loaded.samples["subject"].to_list() == ["Ada"] * 200 + ["Bo"] * 200
    assert loaded.tracks["time"].to_list() == 2 * SECONDS


def test_no_gravity_asks_which_way_is_up(save):
    path = save(CLEAN.with_columns(without_gravity()))
    assert list(asked(path)) == ["up_axis"]
    expected = CLEAN.with_columns(without_gravity()).with_columns(pl.col("ay") - G)
    assert_samples(load(path, up_axis="-y"), expected)
    left_out = load(path, up_axis="none")
    assert (left_out.samples.height, left_out.report.samples, left_out.tracks.height) == (0, 0, 8)
    assert lachesis.read(path).height == 8


def test_a_gyroscope_too_fast_for_its_mount_asks_for_its_unit(save):
    path = save(CLEAN.with_columns(pl.col(W) * 180 / np.pi))
    assert asked(path) == {"rotation_unit": "deg/s"}
    assert_samples(load(path, rotation_unit="deg/s"), CLEAN)


def test_gravity_that_is_called_gx_is_no_gyroscope(save):
    pulls = dict(zip(W, GRAVITY, strict=True))
    loaded = load(save(CLEAN.with_columns(*without_gravity(), **pulls)))
    assert_samples(loaded, CLEAN, A)
    assert loaded.samples["gx"].count() == 0


@pytest.mark.parametrize(
    "since", [pl.duration(hours=4 * ROW), pl.duration(minutes=ROW // 5 * 15, seconds=ROW % 5)]
)
def test_a_collar_with_accelerations_is_no_recording(save, since):
    collar = CLEAN.select("lon", "lat", *renamed("acc_{}", A, 100), time=START + since)
    for table in (collar, collar.with_columns(pl.col("time").dt.epoch("s"))):
        loaded = load(save(table))
        assert (loaded.samples.height, loaded.tracks.height) == (0, 200)
        assert "acc_x" in loaded.tracks


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (BARE.with_columns(pl.col("time").dt.strftime("%M:%S%.3f")), "the date is lost"),
        (BARE.with_columns(time=START + pl.duration(minutes=ROW // 50)), "the seconds are lost"),
        (BARE.drop(A), "no accelerometer"),
    ],
)
def test_what_cannot_be_used_names_the_cause(save, table, cause):
    with pytest.raises(InputError, match=cause):
        load(save(table))


def test_a_recording_joins_the_one_track_of_its_time(save):
    track = save(CLEAN.select("time", "lon", "lat", user=pl.lit("Ada")).gather_every(25), "gps.csv")
    assert set(load([track, save(BARE)]).inputs({})["sensors"]["subject"]) == {"Ada"}
    named = save(BARE.with_columns(user=pl.lit("Bo")))
    assert set(load([track, named]).inputs({})["sensors"]["subject"]) == {"Bo"}


def test_samples_alone_are_inspected_but_are_no_track(save):
    summary = lachesis.inspect(save(BARE))
    assert (summary["samples"], summary["fixes"], summary["subjects"]) == (200, 0, 1)
    with pytest.raises(InputError, match="sensor samples here but no fixes"):
        lachesis.analyze("stays", save(BARE))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from("pq"), st.integers(0, 14)), min_size=1
    )
)
def test_arranging_keeps_one_device_at_a_time_and_the_first_of_each_moment(rows):
    expected = {}
    for number, (subject, device, second) in enumerate(rows):
        rivals = [other for who, other, at in rows if (who, at // 5) == (subject, second // 5)]
        if device == min(rivals):
            expected.setdefault((subject, START + timedelta(seconds=second)), number)
    table = pl.DataFrame(rows, ["subject", "device", "second"], orient="row").select(
        pl.col("subject", "device").cast(pl.Categorical),
        time=START + pl.duration(seconds="second"),
        ax=ROW,
    )
    found = arrange_samples(table).select("subject", "time", "ax").rows()
    assert found == [(*key, number) for key, number in sorted(expected.items())]
