import json

import numpy as np
import polars as pl
import pytest

import lachesis
from lachesis.simulate.animals.tables import BASELINE
from lachesis.stops.labels import labels_of
from lachesis.stops.scoring import Score
from tests.samples import commute


@pytest.fixture(scope="module")
def bear():
    return lachesis.generate(subjects=1, days=60)


def scores(fixes, **options):
    return lachesis.analyze("detectors", fixes, clean=False, **options)["detector_scores"]


def test_the_three_accuracies_leave_out_fixes_with_no_label():
    modes = [" Stop", "STATIONARY", "stop", "stop", "walk", "move", None, "foraging"]
    found = np.array([1, 1, 1, 0, 0, 1, 1, 0], bool)
    assert Score.of(found, labels_of(pl.DataFrame({"mode": modes}))) == (3 / 4, 1 / 2, 4 / 6)


def test_each_score_is_what_its_settings_give_on_the_later_part(bear):
    table = scores(bear["fixes"], inputs={"pois": bear["pois"]})
    assert table["detector"].n_unique() == 6
    assert not table["simulated"].any()
    moves = (bear["fixes"]["mode"] == "move").arg_true()
    later = bear["fixes"][moves[len(moves) // 2] :]
    truth = later["mode"] == "stop"
    assert table.row(0)[1:7] == (BASELINE, False, False, 1, 0, truth.mean())
    for row in table[1:].iter_rows(named=True):
        params = json.loads(row["params"]) | {"clean": False, "inputs": {"pois": bear["pois"]}}
        stays = lachesis.analyze(row["analysis"], later, **params)["stays"]
        inside = (pl.col("time").is_between(*span) for span in stays["start", "end"].rows())
        found = later.select(pl.any_horizontal(False, *inside)).to_series()
        assert row["accuracy"] == pytest.approx((found == truth).mean())


def test_tuning_that_learnt_from_wrong_labels_is_not_recommended(bear):
    moves = (bear["fixes"]["mode"] == "move").arg_true()
    is_early = pl.row_index() < moves[len(moves) // 2]
    shuffled = pl.col("mode").shuffle(seed=1).over(is_early)
    spoilt = bear["fixes"].with_columns(mode=pl.when(is_early).then(shuffled).otherwise("mode"))
    table = scores(spoilt)
    assert table.filter("tuned")["accuracy"].max() < 0.9
    assert table.filter("recommended").select("tuned", pl.col("accuracy") > 0.9).row(0) == (
        False,
        True,
    )


def test_settings_found_by_simulation_work_on_the_labels_that_were_withheld(bear):
    table = scores(bear["fixes"].drop("mode"), inputs={"pois": bear["pois"]})
    assert table["simulated"].all()
    [best] = table.filter("recommended").to_dicts()
    assert "IB-SMoT" in table["detector"]
    assert best["detector"] != "IB-SMoT"
    fixes = lachesis.annotate(bear["fixes"], stops=best["analysis"], **json.loads(best["params"]))
    right = (fixes["stop"].is_not_null() == (fixes["mode"] == "stop")).mean()
    assert right > 0.95
    assert right == pytest.approx(best["accuracy"], abs=0.03)


def test_a_subject_with_too_few_fixes_says_so_and_spoils_nothing():
    result = lachesis.analyze("detectors", pl.concat([commute("a", 4), commute("b").head(1)]))
    assert result["movement"]["problem"].is_null().to_list() == [True, False]
    assert set(result["detector_scores"]["subject"]) == {"a"}
    totals = result["likeness"].group_by("measure").agg(pl.col("^.*_share$").sum())
    assert totals.drop("measure").to_numpy() == pytest.approx(1)
