"""The look-ahead analysis, from fixes to its scorecard."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from lachesis.forecast.model import Forecaster
from lachesis.learning.files import ModelFile
from tests.forecast.town import circling, heading_north
from tests.samples import START


def scores(result):
    return {row["method"]: row for row in result["look_ahead_scorecard"].to_dicts()}


def summary(result):
    return result["look_ahead_summary"].row(0, named=True)


def reused(studied, fixes, **params):
    inputs = {"reused_model": studied["look_ahead_model"]}
    return lachesis.analyze("look-ahead", fixes, inputs=inputs, **params)


def test_it_learns_the_corners_and_its_region_holds_nine_in_ten(studied):
    by_method = scores(studied)
    assert len(by_method) == 5
    ours = by_method["Road-learning LSTM"]
    assert ours["in_use"]
    assert ours["mean_error_m"] < by_method["Constant velocity"]["mean_error_m"] / 4
    assert 0.86 < ours["coverage"] < 0.94
    assert by_method["Staying put"]["relative_error"] == pytest.approx(1)


def test_every_fix_of_the_test_has_a_prediction(studied, town):
    later = town.filter(pl.col("time") >= summary(studied)["test_from"])
    assert later.height == town.height // 5
    assert studied["predictions"]["time"].equals(later["time"])
    assert studied["predictions"].columns[:4] == ["subject", "time", "lon", "lat"]


def test_more_training_fixes_give_less_error(studied):
    curve = studied["learning_curve"].filter(method="Road-learning LSTM")
    assert curve["training_subjects"][0] < curve["training_subjects"][-1] == 12
    assert curve["mean_error_m"][0] > 1.25 * curve["mean_error_m"][-1]
    assert curve["mean_error_m"][-1] == scores(studied)["Road-learning LSTM"]["mean_error_m"]


def test_baselines_on_a_straight_line():
    result = lachesis.analyze("look-ahead", heading_north(range(0, 6_000, 60)))
    errors_m = {name: row["mean_error_m"] for name, row in scores(result).items()}
    expected = {"Staying put": 600, "Rolling average of three": 1_200, "Constant velocity": 0}
    assert errors_m == pytest.approx(expected, abs=0.01)
    assert summary(result)["method"] == "Constant velocity"
    assert "too little to train" in summary(result)["note"]


def test_it_falls_back_when_an_lstm_does_worse_and_says_so():
    fixes = heading_north(range(0, 60 * 3_000, 60))
    result = lachesis.analyze("look-ahead", fixes, epochs=0.2)
    assert [name for name, row in scores(result).items() if row["in_use"]] == ["Constant velocity"]
    assert "too few for an LSTM to beat constant velocity" in summary(result)["note"]

    asked = lachesis.analyze("look-ahead", fixes, epochs=0.2, predictor="plain_lstm")
    assert Forecaster.from_table(asked["look_ahead_model"]).method.name == "Plain LSTM"


def test_neither_names_nor_the_test_period_shape_the_model():
    fixes, test_from = circling(vehicles=5), START + timedelta(hours=5)
    settings = {"test_from": test_from, "epochs": 0.3, "predictor": "road_lstm"}
    names = {f"van {number}": f"car {9 - number}" for number in range(5)}
    other = fixes.with_columns(pl.col("subject").cast(pl.String).replace(names))
    other = other.filter(pl.col("time") < test_from + timedelta(minutes=10))
    first, second = (
        ModelFile.from_bytes(
            lachesis.analyze("look-ahead", each, **settings)["look_ahead_model"].item()
        )
        for each in (fixes, other)
    )
    assert "network.cells.weight" in first.arrays
    for name, array in first.arrays.items():
        assert name.startswith("alerts.") or np.array_equal(array, second.arrays[name]), name


def test_a_saved_model_gives_the_same_predictions(studied, town, tmp_path):
    lachesis.export(studied["look_ahead_model"], tmp_path / "model.safetensors")
    inputs = {"reused_model": tmp_path / "model.safetensors"}
    again = lachesis.analyze("look-ahead", town, inputs=inputs)
    assert again["predictions"].height == town.height
    test_from = summary(studied)["test_from"]
    assert_frame_equal(
        again["predictions"].filter(pl.col("time") >= test_from), studied["predictions"]
    )
    assert scores(again)["Road-learning LSTM"] == scores(studied)["Road-learning LSTM"]


def test_it_serves_new_subjects_with_no_speed_or_heading(studied):
    strangers = circling(vehicles=2, seed=1).select(
        pl.col("subject").cast(pl.String) + " new",
        pl.col("time") + timedelta(days=1),
        "lon",
        "lat",
    )
    by_method = scores(reused(studied, strangers))
    straight_on_m = by_method["Constant velocity"]["mean_error_m"]
    assert by_method["Road-learning LSTM"]["mean_error_m"] < straight_on_m / 2


def test_a_reused_model_keeps_its_horizon(studied, town):
    with pytest.raises(lachesis.InputError, match="This model looks 60 s ahead"):
        reused(studied, town, horizon_s=120)


def test_a_damaged_model_is_refused(studied, town):
    file = ModelFile.from_bytes(studied["look_ahead_model"].item())
    del file.arrays["network.merge.bias"]
    with pytest.raises(lachesis.InputError, match="damaged"):
        reused({"look_ahead_model": file.to_table()}, town)


@pytest.mark.parametrize(
    "name", ["network.subjects.weight", "network.cells.weight", "calibration.misses"]
)
@pytest.mark.parametrize("harm", [lambda array: array[:-1], lambda array: np.repeat(array, 2, 0)])
def test_a_model_with_an_array_of_another_length_is_refused(studied, name, harm):
    file = ModelFile.from_bytes(studied["look_ahead_model"].item())
    file.arrays[name] = harm(file.arrays[name])
    with pytest.raises(lachesis.InputError, match="damaged"):
        Forecaster.from_table(file.to_table())


def test_a_model_with_countless_leads_is_refused_before_it_fills_the_memory(studied):
    file = ModelFile.from_bytes(studied["look_ahead_model"].item())
    file.card["scales"]["leads_s"] = [60] * 10**6
    file.arrays["calibration.sizes"] = np.ones(10**6)
    with pytest.raises(lachesis.InputError, match="damaged"):
        Forecaster.from_table(file.to_table())


@pytest.mark.parametrize(("gap_s", "horizon_s"), [(1, 60), (180, 60), (901, 900), (7_210, 7_200)])
def test_the_default_horizon_suits_the_fix_rate(gap_s, horizon_s):
    fixes = heading_north(range(0, 1_500 * gap_s, gap_s), mps=0.1)
    result = lachesis.analyze("look-ahead", fixes)
    assert summary(result)["horizon_s"] == horizon_s
    assert scores(result)["Constant velocity"]["relative_error"] < 0.01


def test_a_start_with_no_zone_is_on_the_given_clock():
    fixes = heading_north(range(0, 6_000, 60))
    result = lachesis.analyze("look-ahead", fixes, test_from="2024-03-04 02:00", timezone="+01:00")
    assert result["predictions"]["time"][0] == datetime(2024, 3, 4, 1, tzinfo=UTC)


def test_with_nothing_to_test_on_it_says_so():
    fixes = heading_north(range(0, 6_000, 60))
    result = lachesis.analyze("look-ahead", fixes, test_from="2030-01-01")
    assert result["predictions"].is_empty()
    assert "nothing later to test on" in summary(result)["note"]


def test_only_what_is_asked_for_is_trained(town):
    quick = lachesis.analyze("look-ahead", town, predictor="constant_velocity")
    assert not any("LSTM" in name for name in scores(quick))
    trial = lachesis.analyze(
        "look-ahead", town, predictor="plain_lstm", epochs=0.2, training_subjects=5
    )
    assert [name for name in scores(trial) if "LSTM" in name] == ["Plain LSTM"]
    assert summary(trial)["training_subjects"] == 5
    assert trial["predictions"]["subject"].n_unique() == 12
