"""Look-ahead models and their predictions over REST."""

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.forecast.api import Forecast
from apps.projects.files import names_under
from apps.tracks.editing import rename_subject
from apps.tracks.store import FixStore
from lachesis.forecast.model import Forecaster
from lachesis.forecast.predicting import paths
from lachesis.learning.files import MODEL_FILE, ModelFile
from tests.forecast.town import METRES_PER_DEGREE, circling, heading_north
from tests.samples import as_csv

LINE = heading_north(range(0, 6_000, 60))
RECENT = LINE.tail(3).drop("subject").to_dicts()


def metres_north(row, of):
    return (row["lat"] - of["lat"]) * METRES_PER_DEGREE


def send_model(member, content, analysis="look-ahead"):
    file = SimpleUploadedFile("model.safetensors", content)
    return member.post("runs/", {"analysis": analysis, "file": file}, format="multipart")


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


def test_an_lstm_is_trained_listed_downloaded_and_reused(owner, outsider):
    fixes = circling(vehicles=5)
    owner.upload(as_csv(fixes))
    run = owner.run("look-ahead", epochs=1, predictor="road_lstm")
    assert {loss["name"] for loss in run["losses"]} == {"the road-learning LSTM"}

    again = owner.finish(owner.post("runs/", {"analysis": "look-ahead", "model": run["id"]}))
    assert again["losses"] == []
    latest, first = owner.rows("forecast/models/")
    assert (latest["id"], latest["reused_from"], len(first["scorecard"])) == (
        again["id"],
        run["id"],
        4,
    )

    file = pl.DataFrame({"file": [owner.get(first["file"]).getvalue()]}, MODEL_FILE)
    recent = fixes.filter(subject="van 2").tail(20)
    expected = paths(Forecaster.from_table(file), recent)
    answer = owner.post("forecast/", {"fixes": recent.to_dicts()}).json()
    assert [row["lon"] for row in answer["path"]] == expected["lon"].to_list()

    # Another project takes the file, first with no fixes of its own and then with the same.
    for stored in (False, True):
        assert not stored or outsider.upload(as_csv(fixes))["state"] == "done"
        moved = outsider.finish(send_model(outsider, file.item()))
        there = outsider.post("forecast/", {"fixes": recent.to_dicts()}).json()
        assert (there["model"], there["path"]) == (moved["id"], answer["path"])
    assert not list(names_under(f"{outsider.project.pk}/models"))


def test_a_file_that_is_no_sound_model_is_refused(owner, run):
    assert "not a model" in send_model(owner, b"subject,time").json()["detail"]
    content = owner.get(run["models"]["look_ahead_model"]).getvalue()
    assert "no step of" in send_model(owner, content, "stays").json()["detail"]
    model = ModelFile.from_bytes(content)
    model.card["scales"]["leads_s"][-1] = 1e12
    assert "damaged" in owner.finish(send_model(owner, model.to_bytes()))["error"]


def test_every_subject_that_was_lately_heard_has_a_path(owner, run):
    for name, last_s in (("late", 5_900), ("gone", 3_000)):
        owner.upload(
            as_csv(heading_north([last_s - 60, last_s]).with_columns(subject=pl.lit(name)))
        )
    each = [owner.get("forecast/path/", {"subject": name}).json()["path"] for name in ("a", "late")]
    assert owner.get("forecast/path/").json()["path"] == each[0] + each[1]
    assert len(each[1]) == 10
    assert owner.get("forecast/path/", {"at": "0001-01-02T00:00Z"}).json()["path"] == []


def test_a_stretch_is_found_across_a_long_silence_without_reading_it_all(owner, run, monkeypatch):
    owner.upload(as_csv(heading_north(range(10**5, 10**5 + 600_000, 60), mps=1)))
    read, sizes = FixStore.read, []

    def reading(*arguments):
        sizes.append(len(fixes := read(*arguments)))
        return fixes

    monkeypatch.setattr(FixStore, "read", reading)
    query = {"subject": "a", "since": LINE["time"][-2].isoformat(), "limit": 5}
    found = owner.get("forecast/track/", query).json()
    assert [row["error_m"] for row in found["predictions"]] == [0, None, 60, 0, 0]
    assert max(sizes) < 5_000


def test_while_the_first_model_trains_clients_hear_so(owner):
    owner.post("runs/", {"analysis": "look-ahead"})
    assert owner.post("forecast/", {"fixes": RECENT}).status_code == 409


def test_a_model_goes_with_the_fixes_that_it_was_trained_on(owner, run):
    assert owner.post("forecast/", {"fixes": RECENT}).status_code == 200
    assert owner.delete(f"subjects/{owner.subjects()['a']['id']}/").status_code == 204
    assert owner.rows("forecast/models/") == []
    assert owner.post("forecast/", {"fixes": RECENT}).status_code == 400


def test_a_subject_is_known_by_a_former_name_unless_another_now_has_it(owner, run):
    view, subjects = Forecast(), owner.project.subjects
    view.project, first = owner.project, subjects.get()
    rename_subject(first, "b")
    assert view.ids_of({"a", "new"}) == {"a": str(first.pk)}
    assert owner.get("forecast/path/", {"subject": "a"}).json()["path"][0]["subject"] == "b"
    second = subjects.create(name="a")
    assert view.ids_of({"a"}) == {"a": str(second.pk)}
    assert owner.get("forecast/path/", {"subject": "a"}).json()["path"] == []
