"""Look-ahead models and their predictions over REST."""

import polars as pl
import pytest

from lachesis.forecast.model import Forecaster
from lachesis.forecast.predicting import paths
from lachesis.learning.files import MODEL_FILE
from tests.forecast.town import METRES_PER_DEGREE, circling, heading_north
from tests.samples import as_csv

LINE = heading_north(range(0, 6_000, 60))
RECENT = LINE.tail(3).drop("subject").to_dicts()


def metres_north(row, of):
    return (row["lat"] - of["lat"]) * METRES_PER_DEGREE


@pytest.fixture
def run(owner):
    owner.upload(as_csv(LINE))
    return owner.run("look-ahead")


def test_recent_fixes_in_any_order_give_predictions_and_a_path(owner, run):
    answer = owner.post("forecast/", {"subject": "new", "fixes": [*RECENT[::-1], RECENT[0]]}).json()
    assert (answer["model"], answer["method"]) == (run["id"], "Constant velocity")
    assert [row["subject"] for row in answer["predictions"]] == ["new"] * 3
    assert [row["error_m"] for row in answer["predictions"]] == [600, 0, None]
    ahead = {row["lead_s"]: metres_north(row, RECENT[-1]) for row in answer["path"]}
    assert ahead == pytest.approx({lead_s: 10 * lead_s for lead_s in range(30, 301, 30)}, abs=0.1)


def test_bad_requests_name_their_cause(owner, outsider):
    def refusal(member, **body):
        response = member.post("forecast/", {"fixes": RECENT} | body)
        assert response.status_code == 400
        return response.json()["detail"]

    assert "no look-ahead model" in refusal(owner)
    assert "fixes.1.lat" in refusal(owner, fixes=[RECENT[0], RECENT[1] | {"lat": 91}])
    assert "timezone" in refusal(owner, fixes=[RECENT[0] | {"time": "2024-03-04T00:00:00"}])
    assert "fixes" in refusal(owner, fixes=[])
    owner.upload(as_csv(LINE))
    assert "no such look-ahead model" in refusal(outsider, model=owner.run("look-ahead")["id"])


def test_a_stored_track_is_paged_and_gives_a_path_from_any_moment(owner, viewer, run):
    subject = owner.subjects()["a"]["id"]
    first = viewer.get("forecast/track/", {"subject": subject, "limit": 15}).json()
    rest = viewer.get("forecast/track/", {"subject": subject, "since": first["later"]}).json()
    assert first["predictions"] + rest["predictions"] == owner.rows(run["outputs"]["predictions"])
    assert (first["earlier"], rest["later"]) == ("2024-03-04T01:05:00Z", None)

    def path_at(moment):
        return viewer.get("forecast/path/", {"subject": subject, "at": moment}).json()["path"]

    assert {row["time"] for row in path_at("2024-03-04T00:10:30Z")} == {"2024-03-04T00:10:00Z"}
    assert path_at("2020-01-01T00:00:00Z") == []


def test_an_lstm_is_trained_listed_downloaded_and_reused(owner):
    fixes = circling(vehicles=5)
    owner.upload(as_csv(fixes))
    run = owner.run("look-ahead", epochs=1, predictor="road_lstm")
    assert {loss["name"] for loss in run["losses"]} == {"the road-learning LSTM", "the plain LSTM"}

    again = owner.finish(owner.post("runs/", {"analysis": "look-ahead", "model": run["id"]}))
    assert again["losses"] == []
    latest, first = owner.rows("forecast/models/")
    assert (latest["id"], latest["reused_from"], len(first["scorecard"])) == (
        again["id"],
        run["id"],
        5,
    )

    file = pl.DataFrame({"file": [owner.get(first["file"]).getvalue()]}, MODEL_FILE)
    recent = fixes.filter(subject="van 2").tail(20)
    as_stored = recent.with_columns(subject=pl.lit(owner.subjects()["van 2"]["id"]))
    expected = paths(Forecaster.from_table(file), as_stored)
    answer = owner.post("forecast/", {"fixes": recent.to_dicts()}).json()
    assert [row["lon"] for row in answer["path"]] == expected["lon"].to_list()


def test_a_model_goes_with_the_fixes_that_it_was_trained_on(owner, run):
    assert owner.post("forecast/", {"fixes": RECENT}).status_code == 200
    assert owner.delete(f"subjects/{owner.subjects()['a']['id']}/").status_code == 204
    assert owner.rows("forecast/models/") == []
    assert owner.post("forecast/", {"fixes": RECENT}).status_code == 400
