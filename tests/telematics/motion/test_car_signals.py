from dataclasses import replace

import numpy as np
import polars as pl

import lachesis
from lachesis.simulate.drives import Phone, simulate_drive
from lachesis.telematics.motion import car_signals
from lachesis.telematics.series import seconds_of

DRIVE = simulate_drive(route=4_000, phone=Phone(), seed=2)


def test_a_network_learns_what_alignment_cannot_know(monkeypatch):
    """This car's own sensor reads high, and was logged for two thirds of the drive."""
    monkeypatch.setattr(car_signals, "TASK", replace(car_signals.TASK, updates=50))
    seconds, known = seconds_of(DRIVE.sensors["time"]), seconds_of(DRIVE.truth["time"])
    logged = pl.int_range(pl.len()) < pl.len() * 2 / 3
    sensors = DRIVE.sensors.with_columns(
        pl.when(logged)
        .then(pl.Series(1.5 * np.interp(seconds, known, DRIVE.truth[axis]) + 0.5, dtype=pl.Float32))
        .alias(f"car_{axis}")
        for axis in ("longitudinal", "lateral")
    )
    result = lachesis.analyze("car-signals", DRIVE.fixes, inputs={"sensors": sensors})
    assert "LSTM" in result["car_scorecard"].filter("in_use")["method"].item()
    unlogged = result["car_signals"].tail(result["car_signals"].height // 3)
    truth = np.interp(seconds_of(unlogged["time"]), known, DRIVE.truth["longitudinal"])
    assert np.abs(unlogged["longitudinal"].to_numpy() - (1.5 * truth + 0.5)).mean() < 0.4


def test_there_is_nothing_to_learn_from_a_phone_alone():
    result = lachesis.analyze("car-signals", DRIVE.fixes, inputs={"sensors": DRIVE.sensors})
    assert result["car_signals"].is_empty()
