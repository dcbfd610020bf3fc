"""A frozen model."""

import subprocess
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from lachesis.forecast import roads
from lachesis.forecast.fitting import fit
from lachesis.forecast.network import Network
from lachesis.forecast.predicting import apply, paths, surprises
from lachesis.forecast.regions import Regions
from lachesis.forecast.timeline import Timeline
from lachesis.geodesy import distance_m
from lachesis.learning.training import weights_of, with_weights
from tests.forecast.town import SIDE_M, circling, heading_north

PREDICTED = ["subject", "time", "lon", "lat", "major_m", "minor_m", "bearing_deg"]


@pytest.fixture(scope="module")
def rough():
    """With what cleaning would judge by later fixes: spikes, a frozen device, a repeated time."""
    fixes = circling(vehicles=2, fixes=100, seed=2)
    fixes[[20, 55, 140], "lat"] = 46.3
    fixes[list(range(70, 90)), "lon"] = fixes[69, "lon"]
    fixes[list(range(70, 90)), "lat"] = fixes[69, "lat"]
    fixes[31, "time"] = fixes[30, "time"]
    return fixes


@settings(max_examples=25, deadline=None, derandomize=True)
@given(last=st.integers(0, 199))
def test_removing_later_fixes_changes_no_earlier_prediction(model, rough, last):
    is_earlier = pl.col("time") <= rough[last, "time"]
    for scoring, columns in ((apply, PREDICTED), (surprises, pl.all())):
        whole = scoring(model, rough).filter(is_earlier).select(columns)
        assert_frame_equal(
            scoring(model, rough.filter(is_earlier)).select(columns), whole, check_exact=True
        )


def test_recent_fixes_of_one_subject_give_what_whole_tracks_give(model, town):
    own = town.filter(subject="van 3")
    recent = own.filter(
        pl.col("time") >= own["time"][-1] - timedelta(seconds=model.scales.memory_s)
    )
    expected = apply(model, town, pl.col("subject") == "van 3").tail(1).select(PREDICTED)
    assert_frame_equal(paths(model, recent).filter(lead_s=60).select(PREDICTED), expected)


def test_a_path_goes_round_the_corners_and_grows_less_sure(model):
    fixes = circling(vehicles=1, fixes=60, seed=3)
    start = fixes[40, "time"]
    later = fixes.slice(41).filter(pl.col("time") <= start + timedelta(minutes=5))
    path = paths(model, fixes.head(41), (later["time"] - start).dt.total_seconds().to_list())
    errors_m = map(distance_m, path["lon"], path["lat"], later["lon"], later["lat"])
    assert max(errors_m) < SIDE_M / 2
    assert path["major_m"][-1] > path["major_m"][0]
    assert paths(model, fixes)["lead_s"].to_list() == list(range(30, 301, 30))


def test_surprise_averages_one_and_leaving_the_road_is_far_above(model):
    fixes = circling(vehicles=1, fixes=500, seed=4)
    assert 0.7 < surprises(model, fixes)["surprise"].mean() < 1.4
    fixes[499, "lat"] += 0.01
    last = surprises(model, fixes).row(-1, named=True)
    assert last["surprise"] > 8
    assert last["error_m"] == pytest.approx(1_112, abs=150)


def test_a_fix_after_a_long_silence_has_no_surprise(model):
    found = surprises(model, heading_north([0, 60, 3_600, 3_660]))["surprise"]
    assert found.is_null().to_list() == [True, False, True, False]


def test_fixes_that_people_flagged_are_left_out(model):
    fixes = heading_north([0, 60, 120]).with_columns(flag=pl.Series([None, "by_hand", None]))
    assert_frame_equal(apply(model, fixes), apply(model, heading_north([0, 120])))


def test_the_date_line_changes_nothing():
    near, across = (circling(vehicles=1, fixes=200, lon=lon) for lon in (11, 179.995))
    here, there = (apply(fit(fixes).model, fixes) for fixes in (near, across))
    assert there["lon"].min() < 0 < there["lon"].max() <= 180
    assert (here["error_m"] - there["error_m"]).abs().max() < 1


@settings(max_examples=30, deadline=None, derandomize=True)
@given(angle=st.floats(0, 6.28), skew=st.floats(-3, 3), width=st.floats(50, 900))
def test_the_ends_of_a_regions_stated_axes_lie_on_it(angle, skew, width):
    facing = np.exp([1j * angle])
    region = Regions(facing, 300 * (1 + 1j * skew) * facing, 1j * width * facing)
    stated = region.columns()
    along = 1j * np.exp(-1j * np.radians(stated["bearing_deg"]))
    ends = np.concatenate([along * stated["major_m"], 1j * along * stated["minor_m"]])
    assert region.misses(region.centre + ends) == pytest.approx(1, abs=0.02)


def test_numpy_and_pytorch_compute_the_same_network(model, town):
    lstm, timeline, rows = model.method, Timeline.of(town), np.arange(0, town.height, 50)
    subjects = lstm.subject_numbers(timeline)[timeline.track[rows]]
    inputs = lstm.inputs(timeline, lstm.recent(timeline, rows), subjects)
    inputs["cells"] = roads.look_up(lstm.cells, inputs["cells"])
    widths = inputs["steps"].shape[-1], inputs["context"].shape[-1]
    network = Network(*widths, len(lstm.subjects), len(model.scales.leads_s), len(lstm.cells))
    batch = {name: torch.tensor(array.copy()) for name, array in inputs.items()}
    expected = (
        with_weights(network, weights_of(network) | lstm.weights).cpu()(batch).detach().numpy()
    )
    assert lstm.forward(inputs) == pytest.approx(expected, abs=1e-3)


def test_predicting_does_not_import_pytorch():
    script = "import sys, lachesis.forecast.study; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
