import numpy as np
import pytest

from lachesis.analyses.builtin.cleaning import CLEANING
from lachesis.analyses.builtin.quality import QUALITY
from lachesis.analyses.declaration import RECORDED
from lachesis.cleaning import Rules
from tests.cleaning.paths import DAY, HOUR, joined, noise, track


def report(tracks):
    tables = {RECORDED: tracks, **CLEANING.run(Rules(), {RECORDED: tracks})}
    return QUALITY.run(QUALITY.params(), tables)["quality"].to_dicts()


def at(seconds, **columns):
    return track(seconds, *noise(len(seconds), 20), **columns)


def test_a_worked_example():
    hours = np.r_[0:10, 15:20, 30:40]
    tracks = at(hours * HOUR, flag=["by_hand"] + [None] * 24)
    (row,) = report(tracks)
    assert (row["fixes"], row["used"], row["by_hand"], row["spike"]) == (25, 24, 1, 0)
    assert (row["first"], row["last"]) == (tracks["time"][1], tracks["time"][-1])
    assert (row["median_interval_s"], row["gaps"], row["longest_gap_s"]) == (HOUR, 2, 11 * HOUR)
    assert row["fix_success"] == pytest.approx(24 / 39, abs=0.001)


SCHEDULES = {
    "hourly": np.arange(0, 60 * DAY, HOUR),
    "every 5 hours": np.arange(0, 200 * DAY, 5 * HOUR),
    "every 2 days": np.arange(0, 900 * DAY, 2 * DAY),
    "by day only": (np.arange(60)[:, None] * DAY + np.arange(12) * HOUR).ravel(),
    "slower at night": (np.arange(60)[:, None] * DAY + np.r_[0:12, 12:24:4] * HOUR).ravel(),
    "in bursts": (np.arange(500)[:, None] * 2 * HOUR + np.arange(10) * 60).ravel(),
}


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("success", [1, 0.8])
def test_fix_success_follows_the_schedule(schedule, success):
    random = np.random.default_rng(0)
    due = SCHEDULES[schedule]
    got = due[random.random(len(due)) < success]
    (row,) = report(at(got + random.uniform(0, 5, len(got))))
    assert row["fix_success"] == pytest.approx(len(got) / len(due), abs=0.03)


def test_subjects_with_one_fix_or_none_to_use():
    lone, unused = report(joined(at([0]), at([60, 120], subject="b", flag="by_hand")))
    assert (lone["used"], lone["gaps"], lone["fix_success"]) == (1, 0, None)
    assert (unused["subject"], unused["fixes"], unused["used"], unused["first"]) == (
        "b",
        2,
        0,
        None,
    )


def test_no_fixes():
    assert report(at([0]).clear()) == []
