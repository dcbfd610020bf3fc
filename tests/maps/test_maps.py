from io import BytesIO

import numpy as np
import polars as pl
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lachesis.maps import timeline
from lachesis.maps.atlas import Atlas, Choice
from lachesis.maps.density import Shading, render_tile, tally
from lachesis.maps.plane import WORLD, Window, enclosing, interleave, project
from lachesis.maps.shards import Shard, to_tracks, write_shard
from lachesis.maps.thinning import thin
from lachesis.tables.fixes import TIME

MINUTE = 60_000_000
EVERYWHERE = Window(0, 0, WORLD, WORLD)


def fixes_of(subject, lon, lat, minutes=None, **columns):
    minutes = np.arange(len(lon)) if minutes is None else np.array(minutes)
    time = pl.Series(minutes * MINUTE).cast(TIME)
    lon, lat = np.array(lon, float), np.array(lat, float)
    return pl.DataFrame({"subject": subject, "time": time, "lon": lon, "lat": lat, **columns})


def track_of(*arguments, **columns):
    return dict(to_tracks(fixes_of("a", *arguments, **columns)))["a"]


def atlas_of(folder, *shards):
    for number, fixes in enumerate(shards):
        write_shard(folder / f"{number}.arrow", dict(to_tracks(fixes)), {})
    return Atlas([Shard(folder / f"{number}.arrow") for number in range(len(shards))])


@given(st.floats(-179.9, 179.9), st.floats(-85, 85))
def test_the_plane_is_web_mercator(lon, lat):
    east, north = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform(lon, lat)
    metres = 2 * np.pi * 6_378_137
    expected = (east / metres + 0.5) * WORLD, (0.5 - north / metres) * WORLD
    assert project(lon, lat) == pytest.approx(expected, abs=2)


def test_the_poles_and_the_date_line_stay_on_the_plane():
    x, y = project([180, -180], [90, -90])
    assert list(x) == [0, 0]
    assert y / WORLD == pytest.approx([0, 1], abs=1e-5)


def test_a_window_round_the_date_line_is_narrow_and_holds_both_sides():
    x, y = project([179, -179, 179.5], [0, 1, 2])
    window = enclosing(x, y)
    assert window.width / WORLD * 360 == pytest.approx(2)
    assert window.touches(x, y).all()
    assert not window.touches(*project([0], [1])).any()
    assert window.touches(*project([170], [1]), WORLD // 36, 0).all()


@pytest.mark.parametrize("level", [0, 5, 9])
@pytest.mark.parametrize("choice", [Choice(), Choice(("b", "c"), 100 * MINUTE, 900 * MINUTE)])
def test_a_tile_counts_what_brute_force_counts(tmp_path, level, choice):
    random = np.random.default_rng(0)
    a, b, c = (fixes_of(name, *random.normal([[11], [46]], 0.5, (2, 2_000))) for name in "abc")
    atlas, fixes = atlas_of(tmp_path, pl.concat([a, b]), c), pl.concat([a, b, c])
    fixes = fixes.filter(
        pl.col("subject").is_in(choice.subjects or list("abc")),
        pl.col("time").dt.epoch("us").is_between(choice.start, choice.end, closed="left"),
    )
    tile_x, tile_y = (int(each) >> (32 - level) for each in project(11, 46))
    x, y = (each.astype(int) >> (23 - level) for each in project(fixes["lon"], fixes["lat"]))
    edges = (512 * tile_y + np.arange(513) - 0.5, 512 * tile_x + np.arange(513) - 0.5)
    expected = np.histogram2d(y, x, edges)[0]
    assert expected.sum() > 50

    counts, _ = tally(atlas, choice, level, tile_x, tile_y, 9)
    assert (counts[interleave(*np.meshgrid(range(512), range(512)))] == expected).all()
    png = render_tile(atlas, choice, level, tile_x, tile_y, Shading("speed", 0, 500))
    assert (
        (np.array(Image.open(BytesIO(png)).convert("RGBA"))[..., 3] > 0) == (expected > 0)
    ).all()


def test_a_track_keeps_its_speeds_and_labels_on_disk(tmp_path):
    fixes = fixes_of("a", [0, 0, 0], [0, 0.01, 0.01], mode=["walk", None, "bus"])
    atlas = atlas_of(tmp_path, fixes, fixes.clear())
    track = atlas.tracks["a"]
    assert track.speed == pytest.approx([0, 1_112 / 60, 0], rel=1e-3)
    assert [[None, *track.labels][code] for code in track.label] == ["walk", None, "bus"]
    assert atlas.extent(Choice(start=10 * MINUTE)) is None


def test_the_first_view_leaves_out_one_far_journey(tmp_path):
    town = np.random.default_rng(0).uniform(0, 0.3, (2, 5_000))
    town[0, :10] = 60
    extent = atlas_of(tmp_path, fixes_of("a", *town)).extent(Choice())
    assert extent.whole.width / WORLD * 360 == pytest.approx(60, abs=0.1)
    assert extent.core.width / WORLD * 360 == pytest.approx(0.3, abs=0.02)


def thinned(track, window=EVERYWHERE, pixel=1, budget=10**6):
    [(rows, joined)] = thin([(track.x, track.y, track.time, track.gap)], window, pixel, budget)
    return list(rows), list(joined)


def test_a_line_breaks_where_recording_does():
    minutes = [*range(30), *range(600, 630)]
    rows, joined = thinned(track_of(np.arange(60) / 100, [0] * 60, minutes))
    assert rows == list(range(60))
    assert [row for row in rows if not joined[row]] == [0, 30]


def test_a_step_through_the_window_is_kept_though_its_ends_lie_outside():
    track = track_of([170, 175, -175, -170], [0] * 4)
    assert thinned(track, enclosing(*project([179, -179], [-1, 1]))) == ([1, 2], [False, True])
    assert thinned(track, enclosing(*project([-1, 1], [-1, 1]))) == ([], [])


@given(st.integers(0, 1_000), st.sampled_from([3, 50, 1_000]), st.sampled_from([0, 1]))
def test_thinning_meets_its_budget(seed, budget, gap):
    x, y = np.random.default_rng(seed).integers(0, WORLD, (2, 2_000), np.uint32)
    [(rows, _)] = thin([(x, y, np.arange(2_000), gap)], EVERYWHERE, 2**20, budget)
    assert 0 < len(rows) <= budget


def test_no_fix_lies_far_from_the_thinned_line():
    lon, lat = np.random.default_rng(0).normal(0, 1e-4, (2, 5_000)).cumsum(axis=1)
    track, pixel = track_of(lon, lat), 5_000
    rows = np.array(thinned(track, pixel=pixel)[0])
    before = rows[rows.searchsorted(range(5_000), "right") - 1]
    assert len(rows) < 1_000
    for axis in (track.x, track.y):
        assert np.abs(axis.astype(int) - axis[before]).max() < 1.5 * pixel


@given(st.lists(st.integers(0, 200), unique=True, max_size=20))
def test_shares_of_bins_equal_counting_each_moment(times):
    starts, ends = np.array(sorted(times)[: len(times) // 2 * 2], int).reshape(-1, 2).T
    moments = np.arange(20, 180)
    covered = ((starts[:, None] <= moments) & (moments < ends[:, None])).any(axis=0)
    shares = timeline.share_within(starts, ends, np.arange(20, 181, 8))
    assert shares == pytest.approx(covered.reshape(-1, 8).mean(axis=1))
    assert (timeline.holding(starts, ends, moments) == covered | np.isin(moments, ends)).all()


def test_playback_crosses_the_date_line_and_invents_nothing_in_a_gap():
    track = track_of([179] * 30 + [-179] * 30, [0] * 60, [*range(31), *range(600, 629)])
    x, _ = timeline.positions(track, (np.array([-1, 29.75, 300, 628, 629]) * MINUTE).astype(int))
    assert list(x == timeline.UNKNOWN) == [True, False, True, False, True]
    assert x[1] / WORLD * 360 - 180 == pytest.approx(-179.5)
    edges = np.array([-9, -1, 10.2, 10.8, 40, 500, 700]) * MINUTE
    assert list(timeline.recorded(track, edges.astype(int))) == [0, 1, 1, 1, 0, 1]
