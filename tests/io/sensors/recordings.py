"""A small recording with known values, and short ways to read one."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lachesis import loading
from lachesis.io import NeedsInput
from tests.io.samples import utc

START = utc(2024, 6, 15, 10, 30)
A, W = ["ax", "ay", "az"], ["gx", "gy", "gz"]
G = 9.80665
GRAVITY = np.array([0.6, 0.0, 0.8]) * G


def recording(seconds=8, rate_hz=25, start=START):
    """A tilted phone that sways slowly, with GPS held from each whole second."""
    t = np.arange(seconds * rate_hz) / rate_hz
    sway = np.sin(t[:, None] * [1, 2, 3] + 1)
    whole = np.floor(t)
    return pl.DataFrame(
        {
            "time": [start + timedelta(seconds=each) for each in t],
            "lon": 13.4 + whole * 2e-4,
            "lat": 52.5,
            "speed": 13.5,
            **dict(zip(A, (GRAVITY + 0.5 * sway).T, strict=True)),
            **dict(zip(W, 0.1 * sway.T, strict=True)),
        }
    )


def elapsed():
    return (pl.col("time") - START).dt.total_seconds(fractional=True)


def load(path, **answers):
    loaded = loading.load(path, answers, sensors=True)
    assert loaded.report.kept + sum(loaded.report.skipped.values()) == loaded.report.rows
    return loaded


def assert_samples(loaded, expected, columns=(*A, *W), within=1e-4):
    found = loaded.samples
    assert found.height == expected.height
    assert (found["time"] - expected["time"]).abs().max() <= timedelta(microseconds=2)
    assert_frame_equal(
        found.select(columns), expected.select(columns), check_dtypes=False, abs_tol=within
    )


def asked(path, **answers):
    with pytest.raises(NeedsInput) as caught:
        load(path, **answers)
    return {question.key: question.suggested for question in caught.value.request.questions}
