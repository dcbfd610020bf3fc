import numpy as np
import polars as pl
import pytest

import lachesis
from lachesis.simulate.demos.commuters import HOUR_S, MONDAY, ORIGIN
from lachesis.simulate.plane import to_fixes
from lachesis.telematics.modes.features import describe
from lachesis.telematics.modes.waypoints import Steps, thin
from tests.shared_data import real_file


def cornering(speed_mps, radius_m, every_s):
    seconds = np.arange(0, 900, every_s)
    circle = radius_m * np.exp(1j * seconds * speed_mps / radius_m)
    fixes = to_fixes("a", MONDAY.timestamp() + seconds, circle, ORIGIN)
    span = fixes.group_by("subject").agg(start=pl.min("time"), end=pl.max("time"))
    return describe(Steps(thin(fixes)), span)["cornering"].item()


@pytest.mark.parametrize("every_s", [1, 5, 10])
def test_cornering_is_the_sideways_acceleration(every_s):
    assert cornering(10, 200, every_s) == pytest.approx(10**2 / 200, rel=0.05)


@pytest.mark.parametrize(("speed_mps", "every_s"), [(0, 1), (1.4, 1), (10, 60)])
def test_cornering_is_unknown_on_foot_and_between_sparse_fixes(speed_mps, every_s):
    assert np.isnan(cornering(speed_mps, 200, every_s))


def test_short_real_drives_through_side_streets_are_not_taken_for_bus_rides():
    table = pl.read_parquet(real_file("sensors/drivers/axa.parquet")).filter(driver="axa1")
    table = table.with_columns(pl.col("trip").rank("dense")).filter(pl.col("trip") <= 40)
    trip, seconds, x, y = table["trip", "t", "x", "y"].cast(pl.Float64).to_numpy().T
    fixes = to_fixes("a", MONDAY.timestamp() + 6 * HOUR_S * trip + seconds, x + 1j * y, ORIGIN)
    modes = lachesis.analyze("modes", fixes)["legs"]["mode"]
    assert (modes == "car").sum() >= 30
