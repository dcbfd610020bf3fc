import subprocess

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lachesis
from lachesis.simulate.animals.fitting import fit
from lachesis.simulate.animals.model import preset
from lachesis.simulate.animals.states import stopped_steps
from lachesis.simulate.animals.steps import Steps
from lachesis.simulate.animals.walking import walk
from lachesis.tables.tracks import arrange
from tests.samples import START, commute
from tests.services import LACHESIS
from tests.shared_data import real_file
from tests.stops.reference import ORIGINS, SPHERE, laid_out

HOUR = 3600
IS_STOP = pl.col("mode") == "stop"


def bear(**asked):
    return lachesis.generate(**{"subjects": 1, "days": 200, "noise_m": 0} | asked)["fixes"]


@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**32),
    name=st.sampled_from(["bear", "deer", "puma"]),
    pois=st.sampled_from([[], [0, 900], [0, 30, 2000j, -1500, 4000 + 4000j]]),
)
def test_moves_close_in_on_a_poi_and_stops_keep_inside_it(seed, name, pois):
    model = preset(name)
    positions, stops, sites = walk(model, np.array(pois, complex), 600, np.random.default_rng(seed))
    stopped = stops >= 0
    assert (abs(positions - sites[stops])[stopped] <= model.radius_m).all()
    assert np.bincount(stops[stopped])[:-1].min() >= 2
    for fix in np.flatnonzero(~stopped[: np.flatnonzero(stopped)[-1]]):
        target = sites[stops[:fix].max() + 1]
        assert model.radius_m < abs(target - positions[fix]) < abs(target - positions[fix - 1])
    if pois:
        assert set(sites[: len(pois)]) == set(pois) == set(sites)
        assert (sites[1:] != sites[:-1]).all()


def test_a_seed_gives_one_set_of_arranged_tracks_however_many_are_asked_for():
    fixes = bear(subjects=3, days=5, seed=4)
    assert fixes.equals(arrange(bear(subjects=3, days=5, seed=4)))
    assert fixes.head(5 * 24).equals(bear(days=5, seed=4))
    assert not fixes.equals(bear(subjects=3, days=5, seed=5))


def test_the_fix_rate_changes_what_is_seen_and_not_the_walk():
    dense, sparse = bear(days=9, interval_s=300), bear(days=9, interval_s=2 * HOUR)
    assert dense.gather_every(24).equals(sparse)


@pytest.mark.parametrize("origin", ORIGINS)
def test_gps_error_has_the_size_asked_for_anywhere_on_earth(origin):
    true, noisy = (bear(lon=origin[0], lat=origin[1], noise_m=each) for each in (0, 30))
    metres = SPHERE.inv(true["lon"], true["lat"], noisy["lon"], noisy["lat"])[2]
    assert np.mean(np.square(metres)) == pytest.approx(2 * 30**2, rel=0.06)
    assert noisy["lon"].abs().max() <= 180


@pytest.mark.parametrize("labelled", [True, False])
def test_fitting_recovers_the_model_that_made_a_track(labelled):
    fixes = bear()
    model, true = fit(fixes if labelled else fixes.drop("mode")), preset("bear")
    assert model.interval_s == HOUR
    assert model.leave_chance == pytest.approx(true.leave_chance, rel=0.12)
    assert model.radius_m == pytest.approx(true.radius_m, rel=0.25)
    for ours, theirs in [(model.stop, true.stop), (model.move, true.move)]:
        assert np.median(ours.steps_m) == pytest.approx(np.median(theirs.steps_m), rel=0.15)
    again = bear(like=fixes.drop("mode"), seed=1)
    assert again.select(IS_STOP.mean()).item() == pytest.approx(
        fixes.select(IS_STOP.mean()).item(), abs=0.04
    )


def test_the_hidden_states_are_the_true_ones_though_fixes_are_missing():
    fixes = bear().filter(np.random.default_rng(0).random(200 * 24) > 0.15)
    steps = Steps.of(fixes, HOUR, HOUR)
    stops = fixes.select(IS_STOP).to_series().to_numpy()
    agree = stopped_steps(steps) == (stops[1:] & stops[:-1])
    assert agree[np.isfinite(steps.lengths_m)].mean() > 0.95


def test_a_dense_track_is_fitted_at_five_minutes_and_generated_at_its_own_rate():
    assert fit(commute(days=4)).interval_s == 300
    fixes = bear(like=commute(days=4), days=1)
    assert fixes.height == 24 * 60
    assert fixes["time"][0] == START
    assert fixes["lat"].median() == pytest.approx(46, abs=0.2)


def test_generated_steps_resemble_the_real_bears():
    path = real_file("wildlife/collars/bear_colorado_2005.csv.gz")
    real = lachesis.read(path, timezone="UTC", extras=False)
    real, made = (Steps.of(each, 1800, 1800).lengths_m for each in (real, bear(like=real)))
    levels = [0.25, 0.5, 0.75]
    assert np.nanquantile(made, levels) == pytest.approx(np.nanquantile(real, levels), rel=0.2)


def test_chosen_pois_are_the_ones_visited():
    first = lachesis.generate(subjects=1, days=3)
    again = lachesis.generate(pois=first["pois"], days=20, seed=1)
    assert set(again["pois"]["geometry"]) == set(first["pois"]["geometry"])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"like": commute().head(50)}, "takes 100 fixes, and this track has 50"),
        ({"like": laid_out([0] * 200, np.arange(200) * HOUR), "seed": 1}, "Fitting takes"),
        ({"like": pl.concat([commute("a"), commute("b")])}, "Choose from: a, b"),
        ({"subject": "a"}, "none were given"),
        ({"days": 3000, "interval_s": 1}, "limit is 10,000,000"),
        ({"lat": 4}, "both a longitude and a latitude"),
        ({"preset": "yeti"}, "'bear', 'deer' or 'puma'"),
        ({"weeks": 2}, "No such setting"),
        ({"name": "a\0"}, "plain text"),
    ],
)
def test_what_cannot_be_generated_says_why(asked, message):
    with pytest.raises(lachesis.InputError, match=message):
        lachesis.generate(**asked)


def test_the_command_writes_a_file_whose_labels_are_read_back(tmp_path):
    path = tmp_path / "deer.csv"
    command = ["simulate", "--out", path, "--set", "preset=deer", "--set", "days=2"]
    subprocess.run([*LACHESIS, *command], check=True, timeout=120)
    expected = lachesis.generate(preset="deer", days=2)["fixes"]
    assert lachesis.read(path).select(expected.columns).rows() == expected.rows()
