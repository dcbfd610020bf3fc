import numpy as np
import polars as pl
import pytest

from lachesis.tables.fixes import TIME
from lachesis.telematics.sequences.describing import random_rotations, with_upright_channels
from lachesis.telematics.sequences.windows import RATE_HZ, bursts, windows


def samples(seconds, values):
    times = pl.Series((seconds * 1e6).astype(np.int64)).cast(TIME)
    return pl.DataFrame({"subject": "a", "time": times, "ax": values}).with_columns(
        gx=pl.lit(None, pl.Float32)
    )


def test_uneven_samples_are_evened_and_cut_at_gaps():
    seconds = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.08, 400))
    seconds[200:] += 60
    first, second = bursts(samples(seconds, np.sin(seconds)), ("ax", "gx"))
    for burst in (first, second):
        times = burst.times_us(np.arange(len(burst.signals))) / 1e6
        assert burst.signals[:, 0] == pytest.approx(np.sin(times), abs=0.01)
        assert np.isnan(burst.signals[:, 1]).all()


def test_fast_vibration_does_not_pass_for_slow_motion():
    seconds = np.arange(2000) / 200
    (burst,) = bursts(samples(seconds, np.sin(2 * np.pi * (RATE_HZ + 0.5) * seconds)), ("ax",))
    assert np.abs(burst.signals).max() < 0.05


def test_each_window_is_centred_on_its_step():
    cut = windows(np.arange(7.0)[:, None], size=4, hop=2)[:, 0]
    assert cut.tolist() == [[1, 0, 1, 2], [1, 2, 3, 4], [3, 4, 5, 6], [5, 6, 5, 4]]


def test_upright_channels_are_the_same_at_any_angle():
    rng = np.random.default_rng(0)
    signals, rotation = rng.normal([0, 0, 9.81, 0, 0, 0], 1, (900, 6)), random_rotations(1, rng)[0]
    turned = np.hstack([signals[:, :3] @ rotation, signals[:, 3:] @ rotation])
    level, tilted = (with_upright_channels(each, (0, 3))[:, 6:] for each in (signals, turned))
    np.testing.assert_allclose(tilted, level, atol=1e-3)
    np.testing.assert_allclose(level[:, 2], signals[:, 5], atol=0.05)
