from datetime import timedelta

import numpy as np
import polars as pl
import pytest

import lachesis
from lachesis.simulate.demos.commuters import MONDAY
from lachesis.simulate.journeys import journey
from lachesis.tables.fixes import REQUIRED, TIME
from lachesis.tables.labels import LABELS
from lachesis.tables.sensors import complete
from lachesis.telematics.sequences.describing import random_rotations

DAY_S = 86_400


def rides(subject, modes, seed):
    return pl.concat(
        journey(subject, [(mode, 900)], MONDAY.timestamp() + day * DAY_S, 5, seed=100 * seed + day)
        for day, mode in enumerate(modes)
    )


def town(rename):
    """Three people whose labels are renamed, and a fourth with none."""
    people = pl.concat(
        rides(name, ["bus", "car", "walk"] * 5, seed) for seed, name in enumerate("abcd")
    )
    said = pl.col("mode").cast(pl.String).replace(rename)
    return people.with_columns(mode=pl.when(pl.col("subject") != "d").then(said))


def corrections(legs, mode):
    return {"mode_labels": legs.select("subject", "start", "end", value=pl.lit(mode)).cast(LABELS)}


def test_labels_teach_what_the_rules_get_wrong_for_someone_with_none():
    result = lachesis.analyze("modes", town({"bus": "tram"}))
    legs = result["legs"].filter(subject="d")
    assert legs["mode"].to_list() == ["train", "car", "walk"] * 5
    assert set(legs["source"]) == {"gps model"}
    trams = dict(result["mode_scorecard"].filter(label="train").select("method", "f1").rows())
    assert trams["Learned from labels"] > 0.9 > 0.1 > trams["Rules, with no labels"]
    assert result["mode_training"].rows() == [("a", 15), ("b", 15), ("c", 15)]


def test_a_saved_model_teaches_a_project_with_no_labels(tmp_path):
    saved = tmp_path / "model.safetensors"
    lachesis.export(lachesis.analyze("modes", town({"bus": "tram"}))["mode_weights"], saved)
    stranger = rides("e", ["bus", "car", "walk"], 9).drop("mode")
    result = lachesis.analyze("modes", stranger, inputs={"reused_model": saved})
    assert lachesis.analyze("modes", stranger)["legs"]["mode"].to_list() == ["bus", "car", "walk"]
    assert result["legs"]["mode"].to_list() == ["train", "car", "walk"]
    assert "not tested here" in result["mode_model"]["note"].item()


def test_a_model_that_is_no_better_than_the_rules_is_not_used():
    result = lachesis.analyze("modes", town({}).filter(pl.col("mode").ne_missing("car")))
    assert not result["mode_model"]["in_use"].item()
    assert set(result["legs"].filter(subject="d")["source"]) == {"rules"}


def test_a_handful_of_odd_corrections_changes_nobody_else():
    fixes = town({}).drop("mode")
    before = lachesis.analyze("modes", fixes)["legs"]
    inputs = corrections(before.filter(subject="a").head(6), "bike")
    after = lachesis.analyze("modes", fixes, inputs=inputs)["legs"]
    assert after.filter(pl.col("subject") != "a").equals(before.filter(pl.col("subject") != "a"))


def test_a_correction_carries_over_to_the_same_route_only():
    commute = rides("a", ["car"], 0)
    again = commute.with_columns(pl.col("time") + timedelta(days=1))
    elsewhere = again.with_columns(pl.col("time") + timedelta(days=1), pl.col("lon") + 0.5)
    fixes = pl.concat([commute, again, elsewhere]).drop("mode")
    before = lachesis.analyze("modes", fixes)["legs"]
    after = lachesis.analyze("modes", fixes, inputs=corrections(before.head(1), "bus"))["legs"]
    assert before["mode"].to_list() == ["car"] * 3
    assert after["mode"].to_list() == ["bus", "bus", "car"]


def phone(subject, parts, seed=0, hertz=50):
    """A phone at some angle. Each part is seconds, and a vibration's frequency and size."""
    rng = np.random.default_rng(seed)
    up = np.concatenate(
        [
            size * np.sin(2 * np.pi * beat * np.arange(seconds * hertz) / hertz)
            + rng.normal(0, 0.01 + size / 2, seconds * hertz)
            for seconds, beat, size in parts
        ]
    )
    forces = np.outer(9.81 + up, random_rotations(1, rng)[0][0])
    times = int(MONDAY.timestamp() * 1e6) + np.arange(len(up)) * 1_000_000 // hertz
    table = pl.from_numpy(forces, ["ax", "ay", "az"])
    return complete(table.with_columns(subject=pl.lit(subject), time=pl.Series(times).cast(TIME)))


def test_sensors_alone_give_legs_with_no_line():
    samples = phone("a", [(240, 0, 0), (200, 1.9, 3.5), (200, 2.8, 11)])
    legs = lachesis.analyze("modes", REQUIRED.to_frame(), inputs={"sensors": samples})["legs"]
    assert legs["mode"].to_list() == ["idle", "walk", "run"]
    assert legs["duration_s"].to_list() == pytest.approx([240, 200, 200], abs=6)
    assert legs["geometry"].is_null().all()


def test_a_recording_too_slow_to_show_footsteps_is_not_a_bike_ride_for_lack_of_them():
    inputs = {"sensors": phone("a", [(200, 1.7, 4.5)], hertz=2)}
    legs = lachesis.analyze("modes", REQUIRED.to_frame(), inputs=inputs)["legs"]
    assert legs["mode"].to_list() == ["walk"]


def test_sensors_tell_a_fast_run_from_a_bike_ride():
    fixes = journey("a", [("bike", 600)]).drop("mode")
    inputs = {"sensors": phone("a", [(600, 2.9, 11)])}
    assert lachesis.analyze("modes", fixes)["legs"]["mode"].to_list() == ["bike"]
    assert lachesis.analyze("modes", fixes, inputs=inputs)["legs"]["mode"].to_list() == ["run"]


@pytest.mark.parametrize("network", ["statistics", "none"])
def test_labelled_sensor_legs_teach_a_vehicles_hum(network):
    hums = [7, 4] * 4
    samples = pl.concat(phone(f"s{n}", [(120, hum, 0.5)], n) for n, hum in enumerate(hums))
    rows = [
        (f"s{n}", MONDAY, MONDAY + timedelta(seconds=120), ["car", "train"][n % 2])
        for n in range(6)
    ]
    inputs = {"sensors": samples, "mode_labels": pl.DataFrame(rows, LABELS, orient="row")}
    result = lachesis.analyze("modes", REQUIRED.to_frame(), inputs=inputs, mode_network=network)
    assert result["legs"].tail(2).select("mode", "source").rows() == [
        ("car", "sensor model"),
        ("train", "sensor model"),
    ]
    methods = set(result["sensor_mode_scorecard"]["method"])
    assert ("LSTM on window statistics" in methods) == (network == "statistics")

    inputs = {"sensors": samples, "reused_model": result["mode_weights"]}
    again = lachesis.analyze("modes", REQUIRED.to_frame(), inputs=inputs)
    assert again["legs"]["mode"].to_list() == ["car", "train"] * 4
    assert again["mode_weights"].equals(result["mode_weights"])


def test_one_correction_of_someone_else_does_not_switch_a_lone_persons_model_off():
    fixes = town({"bus": "tram"}).filter(pl.col("subject").is_in(["a", "d"]))
    legs = lachesis.analyze("modes", fixes)["legs"].filter(subject="d", mode="walk")
    result = lachesis.analyze("modes", fixes, inputs=corrections(legs.head(1), "walk"))
    assert "stretches of time" in result["mode_model"]["note"].item()


def test_a_mode_stated_on_samples_and_on_fixes_makes_one_leg():
    fixes = journey("a", [("bus", 300)], MONDAY.timestamp() + 2)
    samples = phone("a", [(310, 5, 0.3)]).with_columns(mode=pl.lit("Bus", pl.Categorical))
    legs = lachesis.analyze("modes", fixes, inputs={"sensors": samples})["legs"]
    assert legs.select("mode", "source", "duration_s").rows() == [("bus", "label", 309.98)]
