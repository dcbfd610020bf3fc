import numpy as np
import polars as pl
import pytest

import lachesis
from lachesis.stops.smot import find_smot_stops
from lachesis.stops.stays import find_stays
from tests.shared_data import real_file
from tests.stops.reference import laid_out, shape

HOUR, DAY = 3600, 86_400


@pytest.mark.parametrize("find", [find_stays, find_smot_stops])
@pytest.mark.parametrize("interval_s", [1, 10, 60, 900, HOUR, 6 * HOUR, DAY])
def test_a_rest_between_two_journeys_is_found_at_any_fix_rate(find, interval_s):
    count = max(HOUR // interval_s, 40)
    journey = np.arange(1, count + 1) * min(1.4 * interval_s, 3000)
    rest = 3 * np.exp(2.4j * np.arange(count))
    seconds = np.arange(3 * count) * interval_s
    seconds[::2] += interval_s // 30
    stays = find(laid_out([*-journey[::-1], *rest, *journey], seconds)).stays
    assert stays.height == 1
    assert stays["fixes"][0] == pytest.approx(count, rel=0.06)
    assert stays["assumed_s"][0] == 0


def test_thresholds_are_chosen_for_each_subject_and_only_those_are_reported():
    phone = laid_out(shape("parked", 2000), subject="a")
    collar = laid_out(shape("parked", 50), np.arange(50) * (4 * HOUR + 7), subject="b")
    result = lachesis.analyze("stays", pl.concat([phone, collar]), roaming_m=50, clean=False)
    assert result.resolved["stays"].rows(named=True) == [
        {"subject": "a", "min_duration_s": 600, "max_gap_s": DAY},
        {"subject": "b", "min_duration_s": 6 * HOUR, "max_gap_s": DAY},
    ]


@pytest.mark.parametrize(("count", "apart_s"), [(2, 30 * HOUR), (20, 7 * DAY)])
def test_rare_fixes_do_not_stretch_the_gap_limit_to_fit(count, apart_s):
    assert find_stays(laid_out([0] * count, np.arange(count) * apart_s)).stays.is_empty()


@pytest.mark.parametrize(("analysis", "least"), [("stays", 0.95), ("smot", 0.92)])
def test_most_fixes_of_simulated_animals_get_their_true_label(analysis, least):
    fixes = lachesis.generate(seed=3)["fixes"].cast({"subject": pl.String})
    stays = lachesis.analyze(analysis, fixes)["stays"]
    joined = fixes.join_asof(
        stays, left_on="time", right_on="start", by="subject", check_sortedness=False
    )
    found = (joined["time"] <= joined["end"]).fill_null(False)
    assert (found == (fixes["mode"] == "stop")).mean() > least


@pytest.mark.parametrize("analysis", ["stays", "smot"])
def test_every_buffalo_both_stops_and_moves(analysis):
    fixes = lachesis.read(real_file("wildlife/movebank/kruger_buffalo.csv.gz"))
    stays = lachesis.analyze(analysis, fixes)["stays"]
    assert stays["subject"].n_unique() == 6
    assert 0.2 < stays["fixes"].sum() / fixes.height < 0.8


def test_chance_alignments_do_not_cut_a_night_at_home_into_pieces():
    night = laid_out(shape("parked", 150) / 4, np.arange(150) * 240)
    assert find_smot_stops(night).stays.height == 1


@pytest.mark.parametrize(("scale", "max_step_m"), [(0.3, 50), (1, 150), (10, 500)])
def test_ddb_smot_takes_its_step_limit_from_the_animals_own_steps(scale, max_step_m):
    steps_m = scale * np.tile([20, -20, 20, -20, 800, 800], 30)
    fixes = laid_out(steps_m.cumsum(), np.arange(len(steps_m)) * HOUR)
    chosen = find_smot_stops(fixes).chosen.row(0, named=True)
    assert (chosen["max_step_m"], chosen["min_turn_deg"]) == (max_step_m, 30)
    assert find_smot_stops(fixes, variant="db").chosen["min_turn_deg"].item() == 90
