from datetime import UTC, timedelta

import polars as pl
import pytest

import lachesis
from lachesis.activities.starters import starter
from lachesis.activities.tables import POIS
from lachesis.simulate.demos.bears import demo_wildlife
from lachesis.simulate.demos.commuters import MONDAY, demo_fixes
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.tracks import arrange


@pytest.mark.parametrize("simulate", [demo_fixes, lambda seed: demo_wildlife(seed).fixes])
def test_a_seed_gives_one_set_of_arranged_tracks(simulate):
    fixes = simulate(1)
    assert fixes.select(REQUIRED.names()).schema == REQUIRED
    assert fixes.equals(arrange(simulate(1)))
    assert not fixes.equals(simulate(2))


def test_commuters_work_on_weekdays_and_sometimes_switch_off_at_night():
    stays = lachesis.analyze("stays", demo_fixes())["stays"]
    weekdays = [MONDAY + timedelta(days=day, hours=12) for day in range(14, 35) if day % 7 < 5]
    noons = pl.DataFrame({"noon": [noon.astimezone(UTC) for noon in weekdays]})
    at_noon = stays.join_where(noons, pl.col("noon").is_between("start", "end"))
    places = at_noon.group_by("subject").agg(pl.len(), pl.col("lon", "lat").std())
    assert places["len"].to_list() == [15] * 4
    assert max(*places["lon"], *places["lat"]) < 0.001
    assert stays.filter(pl.col("assumed_s") > 5 * 3600).height == 3 * 4


def test_the_bears_stop_at_their_pois_and_at_some_places_that_are_not_yet_known():
    fixes, pois = demo_wildlife()
    assert pois.schema == POIS
    assert set(pois["category"]) <= set(starter("wildlife")["category"])
    stays = lachesis.analyze("smot", fixes, variant="ib", buffer_m=100, inputs={"pois": pois})
    assert 0.6 < stays["stays"]["fixes"].sum() / (fixes["mode"] == "stop").sum() < 0.95
