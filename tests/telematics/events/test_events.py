from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from benchmarks.accuracy.driving import met, real_events
from lachesis.learning.files import ModelFile
from lachesis.simulate.drives import EVENTS, START, Phone, Style, simulate_drive
from lachesis.tables.labels import LABELS
from lachesis.telematics.events import learning
from tests.shared_data import real_file

DRIVE = simulate_drive("a", route=9_000, phone=Phone(), events=EVENTS, seed=3)
SECOND = timedelta(seconds=1)


def analysed(fixes=DRIVE.fixes, sensors=DRIVE.sensors, labels=(), model=None, **params):
    inputs = {"sensors": sensors, "event_labels": pl.DataFrame(labels, LABELS, orient="row")}
    inputs |= {} if model is None else {"reused_model": model}
    return lachesis.analyze("events", fixes, inputs=inputs, **params)


@pytest.mark.parametrize("every", [1, 60, None])
def test_each_planted_event_is_pinpointed_and_a_dropped_phone_is_none(every):
    fixes = DRIVE.fixes.gather_every(every) if every else DRIVE.fixes.clear()
    events = analysed(fixes)["events"]
    assert events["event"].to_list() == DRIVE.events["value"].to_list()
    assert (events["start"] - DRIVE.events["start"]).abs().max() < 1.5 * SECOND
    assert events["lon"].null_count() == (0 if every else events.height)
    simulated = events["reason"].str.contains("simulation only")
    assert (simulated == events["event"].is_in(["phone_handling", "crash"])).all()


def test_gps_alone_finds_the_manoeuvres_and_says_so():
    events = analysed(sensors=DRIVE.sensors.clear())["events"]
    assert set(events["event"]) == {"brake", "acceleration", "left_turn", "right_turn"}
    assert events["reason"].str.contains("GPS alone").all()


def test_jumps_in_position_are_not_events():
    calm = simulate_drive(seed=1)
    jumps = np.zeros(calm.fixes.height)
    jumps[50::70] = 1e-4
    fixes = calm.fixes.drop("speed_mps").with_columns(pl.col("lat") + jumps)
    assert analysed(fixes, calm.sensors, clean=False)["events"].is_empty()


def test_marks_win_on_their_own_stretch_and_the_later_one_counts():
    turn, brake, *_ = DRIVE.events.rows()
    quiet = ("a", START + 20 * SECOND, START + 23 * SECOND)
    labels = [(*turn[:3], "none"), (*brake[:3], "crash"), (*quiet, "brake"), (*quiet, "left_turn")]
    result = analysed(labels=labels)
    assert result["events"].head(2)["start", "event", "source"].rows() == [
        (quiet[1], "left_turn", "label"),
        (brake[1], "crash", "label"),
    ]
    assert_frame_equal(result["events"][2:], analysed()["events"][2:])
    assert not result["event_model"]["in_use"].item()


def test_marks_of_someone_who_takes_no_part_are_no_events():
    stranger = ("b", START, START + 3 * SECOND, "brake")
    assert set(analysed(labels=[stranger])["events"]["subject"]) == {"a"}


def braking_drives(subject, seeds):
    drives = [
        simulate_drive(
            subject,
            START + timedelta(days=seed),
            route=2_500,
            style=Style(braking_mps2=1.1),
            phone=Phone(rate_hz=10),
            events=["brake", "brake"],
            seed=seed,
        )
        for seed in seeds
    ]
    return [pl.concat(getattr(d, name) for d in drives) for name in ("fixes", "sensors", "events")]


def test_a_model_is_used_where_it_beats_the_rules_and_can_be_used_again(monkeypatch):
    monkeypatch.setattr(learning, "TASK", replace(learning.TASK, updates=30))
    fixes, sensors, marks = braking_drives("a", range(6))
    # No brake reaches this threshold, so only a model can find them.
    trained = analysed(fixes, sensors, marks.rows(), braking_mps2=15)
    scores = dict(trained["event_scorecard"]["method", "f1"].rows())
    assert len(scores) == 4
    assert scores["Rules"] == 0
    assert max(scores.values()) > 0.8
    assert trained["event_training"].rows() == [("a", marks.height)]

    fixes, sensors, truth = braking_drives("b", range(10, 13))
    events = analysed(fixes, sensors, model=trained["event_weights"], braking_mps2=15)["events"]
    brakes = events.filter(event="brake").rename({"event": "value"})
    assert set(brakes["source"]) == {"model"}
    assert met(truth, brakes, same_kind=True).mean() > 0.8
    assert brakes.height <= truth.height + 1


def test_a_model_for_something_else_is_refused():
    with pytest.raises(lachesis.InputError, match="model for look-ahead"):
        analysed(model=ModelFile({"analysis": "look-ahead"}, {}).to_table())


def test_real_events_are_found_with_no_more_strays_than_a_threshold():
    rules, _, threshold, _ = real_events(real_file("."))
    *_, named_rightly, strays = rules
    assert named_rightly >= 0.85 * 24
    assert strays <= threshold[-1]
