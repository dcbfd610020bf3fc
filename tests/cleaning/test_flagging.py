from unittest.mock import patch

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from lachesis.analyses.builtin.cleaning import CLEANING
from lachesis.analyses.declaration import RECORDED, RESOLVED
from lachesis.cleaning import REASONS, Rules
from lachesis.cleaning.flagging import flag_fixes
from lachesis.cleaning.survivors import Survivors
from lachesis.stops.stays import find_stays
from lachesis.tables.fixes import Flag
from tests.cleaning.paths import DAY, ORIGINS, SPHERE, flags, joined, noise, track

steps = st.tuples(
    st.sampled_from([0, 1, 60, 60, 3600, 5 * DAY]),
    st.sampled_from([0.0, 0.0, 7.0, 310.0, -5300.0, 710_000.0]),
    st.sampled_from(["x", "x", "y", None]),
    st.sampled_from([None, None, None, "by_hand"]),
    st.sampled_from([1.0, 2.0, 80.0, None]),
)


@st.composite
def messy_tracks(draw, origin=ORIGINS[0]):
    tracks = []
    for subject in "abc"[: draw(st.integers(1, 3))]:
        waits, east, device, flag, dop = zip(
            *draw(st.lists(steps, min_size=1, max_size=40)), strict=True
        )
        columns = {"device": device, "flag": flag, "dop": dop}
        tracks.append(track(np.cumsum(waits), east, subject=subject, origin=origin, **columns))
    return joined(*tracks)


def spiky(**columns):
    east, north = noise(100, 5)
    east[50] += 3000
    return track(np.arange(100) * 60, east, north, **columns)


@given(messy_tracks())
def test_only_flags_are_added(tracks):
    before = tracks.clone()
    flagged = flag_fixes(tracks)
    assert_frame_equal(tracks, before)
    assert_frame_equal(flagged.drop("flag"), tracks.drop("flag"))
    assert (flagged["flag"] == "by_hand").arg_true().equals(tracks["flag"].is_not_null().arg_true())
    assert (
        not flagged.filter(pl.col("flag").is_null()).select("subject", "time").is_duplicated().any()
    )


@given(messy_tracks(), st.sampled_from([1, 30, 10_000]))
def test_flags_do_not_depend_on_batching(tracks, slab):
    alone = pl.concat(map(flag_fixes, tracks.partition_by("subject")))
    with patch("lachesis.cleaning.flagging.SLAB_FIXES", slab):
        assert_frame_equal(flag_fixes(tracks), alone)


@given(messy_tracks())
def test_flags_do_not_depend_on_longitude(tracks):
    tracks = tracks.unique(["subject", "time"], keep="first", maintain_order=True)
    shifted = tracks.with_columns((pl.col("lon") + 168.999 + 180) % 360 - 180)
    assert flags(shifted) == flags(tracks)


@given(st.sampled_from(ORIGINS), st.floats(1, 6), st.lists(st.booleans(), min_size=6, max_size=6))
def test_steps_between_survivors_follow_the_great_circle(origin, scale, dropped):
    tracks = track(np.arange(6), *noise(6, 10**scale), origin=origin)
    lon, lat, dropped = tracks["lon"].to_numpy(), tracks["lat"].to_numpy(), np.array(dropped)
    fixes = Survivors.of(np.arange(6), lon, lat, np.array([0, 6]), dropped)
    lon, lat = lon[~dropped], lat[~dropped]
    assert np.allclose(
        fixes.step_m[1:], SPHERE.inv(lon[:-1], lat[:-1], lon[1:], lat[1:])[2], atol=0.2
    )


@given(
    st.sampled_from(ORIGINS),
    st.sampled_from([1, 30, 60, 300, 3600]),
    st.integers(1, 98),
    st.floats(2.4, 6.8),
)
def test_one_bad_fix_does_not_split_a_stay(origin, interval_s, bad, scale):
    east, north = noise(100, 5)
    east[bad] += 10**scale
    tracks = track(np.arange(100) * interval_s, east, north, origin=origin)
    fixes = CLEANING.run(Rules(), {RECORDED: tracks})["fixes"]
    stays, _ = find_stays(fixes, roaming_m=100, min_duration_s=10)
    assert stays.select("start", "end").rows() == [(fixes["time"][0], tracks["time"][-1])]
    assert fixes.height >= 98


def test_switching_cleaning_off_keeps_the_flags_that_came_with_the_rows():
    tracks = spiky(flag=["marked_in_file"] + [None] * 99)
    assert flags(tracks) == {0: Flag.MARKED_IN_FILE, 50: Flag.SPIKE}
    assert flags(tracks, clean=False) == {0: Flag.MARKED_IN_FILE}


def test_a_fix_that_someone_vouched_for_is_used():
    keep = [True, False] + [None] * 48 + [True] + [None] * 49
    tracks = spiky(flag=["marked_in_file"] * 2 + [None] * 98, vouched_for=keep)
    assert flags(tracks) == flags(tracks, clean=False) == {1: Flag.MARKED_IN_FILE}
    assert tracks["flag"].count() == 2


def test_a_users_own_column_called_keep_is_only_data():
    outputs = CLEANING.run(Rules(), {RECORDED: spiky(keep=True)})
    assert outputs["flags"].height == 1
    assert "keep" in outputs["fixes"].columns


def test_the_analysis_parts_fixes_from_flags_and_reports_its_limits():
    tracks = spiky(dop=12.0)
    outputs = CLEANING.run(Rules(), {RECORDED: tracks})
    assert_frame_equal(outputs["fixes"], pl.concat([tracks[:50], tracks[51:]]))
    assert outputs["flags"].rows() == [(*tracks.row(50)[:4], "spike")]
    assert outputs[RESOLVED].to_dicts() == [{"subject": "a", "max_dop": 36.0}]


def test_no_fixes():
    outputs = CLEANING.run(Rules(), {RECORDED: spiky(dop=1.0).clear()})
    assert outputs["fixes"].is_empty()
    assert outputs["flags"].is_empty()


def test_every_flag_has_a_reason():
    assert set(REASONS) == set(Flag)
