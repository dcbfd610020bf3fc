"""Off-route alerts, on the simulated fleet and on real taxis."""

from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

import lachesis
from benchmarks.accuracy.alerts import TAXIS, score, subject_weeks
from lachesis.alerts.episodes import episodes
from lachesis.alerts.finding import find_alerts
from lachesis.alerts.fitting import calibrate
from lachesis.alerts.following import Follower
from lachesis.alerts.judging import Judge
from lachesis.alerts.normal import Normal
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.tables import AlertParams, Cause
from lachesis.forecast.fitting import fit
from lachesis.forecast.model import Forecaster
from lachesis.simulate.fleet import delivery_fleet
from lachesis.tables.tracks import arrange
from tests.alerts.journeys import TEST_FROM, fleet_and_model
from tests.shared_data import real_file


def test_nine_in_ten_diversions_are_caught_in_ten_minutes_within_the_budget():
    fleet, model = fleet_and_model()
    alerts = find_alerts(model, fleet.fixes, since=TEST_FROM)
    found = score(alerts, fleet.diversions, weeks=72)
    assert found.in_time >= 0.9
    assert found.false_per_week <= 1
    assert found.alerts_each == pytest.approx(1, abs=0.05)


def test_a_saved_model_takes_any_budget():
    fleet, model = fleet_and_model()
    saved = Forecaster.from_table(model.to_table())
    strict, loose = (
        find_alerts(saved, fleet.fixes, AlertParams(false_alerts_per_week=budget), TEST_FROM)
        for budget in (0.05, 3)
    )
    assert score(strict, fleet.diversions, 72).false_per_week <= 0.1
    assert score(loose, fleet.diversions, 72).false_per_week <= 3
    assert strict.height < loose.height


def test_live_fixes_raise_the_alerts_that_a_batch_does():
    fleet, model = fleet_and_model()
    day = fleet.diversions["start"].dt.truncate("1d").mode().min()
    fixes = fleet.fixes.filter(pl.col("time").is_between(day, day + timedelta(days=1)))
    normal = Normal.from_arrays(model.alerts)
    judge = Judge(AlertParams(), KnownPlaces(normal.halts), model, normal)
    follower, states, signs = Follower(), {}, []
    for _, some in fixes.sort("time").group_by(
        pl.col("time").dt.truncate("9m"), maintain_order=True
    ):
        found, changed = follower.follow(judge, arrange(some), states)
        states |= changed
        signs.append(found)
    live = episodes(pl.concat(signs))
    assert "off_route" in live["cause"]
    assert live.equals(find_alerts(model, fixes))


def test_one_wild_fix_raises_nothing():
    fleet, model = fleet_and_model()
    fixes = fleet.fixes.filter(pl.col("time") < TEST_FROM).tail(150)
    wild = fixes.with_columns(pl.col("lat") + 0.3 * (pl.int_range(150) == 100))
    assert find_alerts(model, wild).is_empty()


def test_the_threshold_is_the_peak_that_the_budget_allows():
    _, model = fleet_and_model()
    none = pl.Series(dtype=pl.Float64).to_numpy()
    peaks = {Cause.OFF_ROUTE: pl.int_range(100, 0, -1, eager=True).to_numpy() * 1.0}
    peaks |= {Cause.LONG_STOP: peaks[Cause.OFF_ROUTE] * 100, Cause.SILENCE: none}
    normal = replace(Normal.from_arrays(model.alerts), peaks=peaks, weeks=dict.fromkeys(Cause, 50))
    # Of 50 alerts, 40 are planned for. Long stops take 10, and silences need none.
    expected = {Cause.LONG_STOP: 9_100, Cause.SILENCE: 0, Cause.OFF_ROUTE: 71}
    assert normal.limits(1) == pytest.approx(expected)


def test_the_simulated_van_reaches_its_hideout_and_other_days_are_alike():
    fleet, plain = (delivery_fleet(vans=2, days=2, diversions=each) for each in (1, 0))
    subject, start, end, lon, lat = fleet.diversions.row(0)
    hidden = fleet.fixes.filter(pl.col("time").is_between(start, end), subject=subject)
    assert hidden.select("lon", "lat").median().row(0) == pytest.approx((lon, lat), abs=2e-4)
    earlier = pl.col("time") < start.replace(hour=0)
    assert fleet.fixes.filter(earlier).equals(plain.fixes.filter(earlier))


def test_real_taxis_stay_within_one_and_a_half_budgets():
    taxis = lachesis.read(real_file(TAXIS), extras=False)
    taxis = taxis.filter(pl.col("subject").rle_id() % 4 == 0)
    test_from = taxis["time"].sort()[int(0.8 * taxis.height)]
    past = taxis.filter(pl.col("time") < test_from)
    fitted = fit(past, learn=False)
    model = replace(fitted.model, alerts=calibrate(fitted.model, past, fitted.held_out_from))
    alerts = find_alerts(model, taxis, AlertParams(false_alerts_per_week=2), test_from)
    weeks = subject_weeks(taxis.filter(pl.col("time") >= test_from))
    assert 0 < alerts.height <= 1.5 * 2 * weeks
