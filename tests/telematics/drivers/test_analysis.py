"""Simulated drives, through the whole analysis or from their motion on."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import precision_score, recall_score

import lachesis
from benchmarks.accuracy import drivers as benchmark
from benchmarks.accuracy import drivers_data
from lachesis.analyses import registry
from lachesis.analyses.plan import Plan
from lachesis.simulate.drives import Phone, Style, simulate_drive
from lachesis.tables.sensors import SAMPLES
from lachesis.telematics.drivers import fingerprints, roles
from lachesis.telematics.drivers.signals import describe, unpacked
from lachesis.telematics.drivers.trial import auc
from lachesis.telematics.motion.finding import find_motion
from tests.shared_data import real_file

START = datetime(2025, 1, 6, 8, tzinfo=UTC)
HASTY = Style(acceleration_mps2=2.8, braking_mps2=2.8, cornering_mps2=3.2, surging_mps=0.8)
LIFTS = [13, 27]


def drive(number, **settings):
    return simulate_drive(
        "a", START + timedelta(hours=6 * number), route=3_000, seed=number, **settings
    )


@pytest.fixture(scope="module")
def fixes():
    return pl.concat(drive(n, style=HASTY if n in LIFTS else Style()).fixes for n in range(30))


@pytest.fixture(scope="module")
def result(fixes):
    return lachesis.analyze("driver", fixes, method="style")


@pytest.fixture(scope="module")
def crowd():
    return drivers_data.simulated_styles(drivers=12, trips=20, spread=3, seed=0)


def test_a_lone_subjects_lifts_are_found_once_there_is_a_history(result):
    found = result["roles"]
    assert set(found["role"][:8]) == {"unknown"}
    assert found["reason"][3] == "Style needs 8 earlier drives recorded the same way, and has 3."
    assert set(found["role"][LIFTS]) == {"passenger"}
    assert (found["role"] == "passenger").sum() <= len(LIFTS) + 1
    assert found["style_x"].null_count() == found["geometry"].null_count() == 0
    assert result["fingerprint_scorecard"]["fingerprint", "in_use"].rows() == [
        ("network", False),
        ("statistics", True),
    ]


def test_a_correction_wins_and_is_scored_as_if_it_were_not_there(fixes, result):
    before = result["roles"]
    labels = before[LIFTS].select(
        "subject", "start", "end", value=pl.Series(["passenger", "driver"])
    )
    after = lachesis.analyze("driver", fixes, method="style", inputs={"role_labels": labels})
    assert after["roles"]["role", "inferred_role"].row(27) == ("driver", "passenger")
    assert after["roles"]["style_score"][13] == before["style_score"][13]
    assert after["roles"]["style_score"][27] > before["style_score"][27]
    assert after["role_scorecard"].filter(method="style")[
        "label", "precision", "recall"
    ].rows() == [
        ("driver", None, 0),
        ("passenger", 0.5, 1),
    ]


def test_corrections_reach_no_step_that_trains():
    steps = Plan.build(["driver"]).steps
    assert [step.name for step in steps if "role_labels" in step.takes] == ["driver"]
    assert not registry.get("driver").trains(steps[-1].params)


def test_the_command_line_gives_what_a_notebook_gives(fixes, result, tmp_path):
    fixes.write_parquet(tmp_path / "trips.parquet")
    command = ["analyze", "driver", "trips.parquet", "--set", "method=style", "--out", "."]
    subprocess.run([Path(sys.executable).with_name("lachesis"), *command], cwd=tmp_path, check=True)
    written = pl.read_csv(tmp_path / "roles.csv")
    assert written.columns[:5] == ["subject", "start", "end", "role", "passenger_score"]
    assert_frame_equal(
        written["role", "passenger_score"], result["roles"]["role", "passenger_score"], abs_tol=1e-4
    )


def statistics_of(simulated, motion):
    span = pl.DataFrame({"subject": "a", "start": [simulated.start], "end": [simulated.end]})
    styles = describe(span, motion)
    return styles["recorder"].item(), unpacked(styles["statistics"])


def test_gravity_and_the_mounts_vibration_stay_out_of_the_features():
    simulated = drive(0, phone=Phone())
    motion = find_motion(simulated.fixes, simulated.sensors)["motion"]
    hum = (pl.col("time").dt.epoch("ms") / 1_000 * 2 * np.pi * 3).sin()
    spoiled = motion.with_columns(pl.col("longitudinal", "lateral") + 0.7 + hum)
    (recorder, clean), (_, noisy) = (statistics_of(simulated, each) for each in (motion, spoiled))
    assert recorder == "sensors"
    np.testing.assert_allclose(noisy, clean, atol=0.03)


@pytest.mark.parametrize(("interval_s", "recorder"), [(1, "GPS each second"), (3, "slower GPS")])
def test_each_rate_of_gps_has_its_own_history(interval_s, recorder):
    simulated = drive(0, gps_interval_s=interval_s)
    motion = find_motion(simulated.fixes, SAMPLES.to_frame())["motion"]
    assert statistics_of(simulated, motion)[0] == recorder


@pytest.mark.parametrize(
    ("context", "style", "role"),
    [
        (0.1, 0.4, "driver"),
        (0.1, 0.65, "unknown"),
        (0.1, 0.95, "passenger"),
        (0.9, 0.0, "passenger"),
        (None, 0.6, "passenger"),
        (None, None, "unknown"),
    ],
)
def test_only_a_clear_style_overrules_the_context(context, style, role):
    schema = {"context_score": float, "style_score": float, "earlier": float}
    votes = pl.DataFrame([(context, style, 20)], schema, orient="row").with_columns(
        context_reason=pl.lit("Why."), corrected=pl.lit(None, pl.String)
    )
    assert roles.decide(votes, by_style=True)["role"].item() == role


def test_the_network_is_used_only_if_it_wins(crowd):
    noise = np.random.default_rng(1).normal(size=(crowd.height, 39)).astype(np.float32)
    useless = crowd.with_columns(statistics=pl.Series([each.tobytes() for each in noise]))
    blank = crowd.with_columns(windows=pl.first("windows"))
    for styles, winner in ((useless, "network"), (blank, "statistics")):
        card = fingerprints.scorecard_of(fingerprints.fit(styles))
        assert card.filter("in_use")["fingerprint"].item() == winner
        assert card.sort("auc")["fingerprint"][-1] == winner


def test_a_saved_network_tells_apart_drivers_that_it_never_saw(crowd):
    known, unseen = crowd[:160], crowd[160:]
    model = fingerprints.model_in(fingerprints.fit(known, "network").to_table())
    found = unpacked(fingerprints.apply(model, unseen)["fingerprint"])
    assert found.shape == (80, 50)
    pairs, owners = np.triu_indices(80, 1), unseen["subject"].to_numpy()
    apart, same = np.linalg.norm(found[:, None] - found, axis=2), owners[:, None] == owners
    assert auc(apart[pairs][same[pairs]], apart[pairs][~same[pairs]]) > 0.65


def test_lifts_are_found_among_simulated_drivers_that_no_model_saw(crowd):
    scorer = benchmark.Scorer(fingerprints.fit(crowd[:160], "statistics"), crowd[160:])
    called, planted = [], []
    for own, foreign in permutations(range(8, 12), 2):
        tests = [*((own, trip) for trip in range(15, 20)), (foreign, 0), (foreign, 1)]
        case = drivers_data.Case(own, foreign, [(own, trip) for trip in range(15)], tests)
        called += list(scorer.scores(case)["combination"] >= roles.THRESHOLD)
        planted += list(case.planted)
    assert precision_score(planted, called) > 0.6
    assert recall_score(planted, called) > 0.5


def test_names_and_order_do_not_shape_the_model(crowd):
    renamed = crowd.with_columns(subject=(99 - pl.col("subject").cast(int)).cast(str)).reverse()
    one, other = (fingerprints.fit(each, "statistics").to_bytes() for each in (crowd, renamed))
    assert one == other


def test_real_drivers_are_told_apart_better_than_by_the_baselines():
    drivers = benchmark.Drivers(drivers_data.real_trips(real_file("."), "axa"))
    aucs = []
    for case in drivers_data.axa_cases(draws=1):
        scores = drivers.scorer(case).scores(case)["combination"]
        aucs.append(auc(scores[~case.planted], scores[case.planted]))
    assert np.mean(aucs) > 0.78
