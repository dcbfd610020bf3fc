import polars as pl
import pytest

from lachesis.cleaning.flagging import flag_fixes
from lachesis.io import Answers, Reading
from lachesis.tables.tracks import arrange
from tests.shared_data import real_file


def cleaned(name, **answers):
    batches = Reading(real_file(name), Answers(**answers), extras=False)
    return flag_fixes(arrange(pl.concat(batches, how="diagonal")))


def test_the_roe_deers_factory_tests_are_flagged_with_no_deployments():
    for collar in ("GSM01438", "GSM01508", "GSM01512", "GSM02927"):
        tracks = cleaned(f"wildlife/roe_deer_vectronic/{collar}.csv.gz", date_order="dmy")
        assert set(tracks.filter(pl.col("lat") > 52)["flag"]) == {"far_off_end"}
        used = tracks.filter(pl.col("flag").is_null())
        assert used["lon"].is_between(10.9, 11.2).all()
        assert used.height >= 0.99 * tracks["lon"].is_between(10.9, 11.2).sum()


def test_frozen_and_jumping_taxis_are_flagged_and_the_rest_are_not():
    columns = {"subject": "1", "time": "2", "lon": "3", "lat": "4"}
    tracks = cleaned("fleet/shanghai_taxi_2007_native_sample.zip", timezone="UTC", columns=columns)
    lost = dict(tracks.group_by("subject").agg(pl.col("flag").is_not_null().mean()).rows())
    assert [lost.pop(taxi) for taxi in ("2110", "2191", "3207", "3210", "3219", "5103")] == [1] * 6
    assert all(0.3 < lost.pop(taxi) < 0.6 for taxi in ("10109", "10112", "2173"))
    assert max(lost.values()) < 0.025


@pytest.mark.parametrize(
    "name",
    [
        "movebank/kruger_buffalo.csv.gz",
        "movebank/fishers_eobs.csv.gz",
        "movebank/O_ASSEN-gps-2018.csv.gz",
        "truth/woodstorks_fixes.csv.gz",
        "truth/kestrels_fixes.csv.gz",
    ],
)
def test_healthy_tracks_lose_very_little(name):
    assert cleaned(f"wildlife/{name}")["flag"].is_not_null().mean() < 0.01
