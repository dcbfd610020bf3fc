import pytest
from rest_framework.test import APIClient

from tests.samples import HOME, WORK, as_csv, commute


@pytest.fixture
def ids(owner):
    owner.upload(as_csv(commute("anna", days=9), commute("bo", days=5, north=0.2)))
    owner.upload(as_csv(commute("brief", days=1)))
    assert "Run the analysis" in owner.get("routines/where/").json()["detail"]
    assert owner.run("routine")["state"] == "done"
    return {name: subject["id"] for name, subject in owner.subjects().items()}


def test_questions_are_answered_from_the_stored_routine(ids, project, viewer, outsider):
    anna = f"?subject={ids['anna']}"
    [likeliest, *_] = viewer.rows("routines/where/?subject=anna&when=Tuesday 10:00")
    assert (likeliest["lon"], likeliest["lat"]) == pytest.approx(WORK, abs=0.001)
    assert viewer.table("routines/where/", subject=ids["anna"])["slot_of_week"].n_unique() == 168

    scores = viewer.rows(f"routines/likelihood/{anna}&other={ids['anna']}&other={ids['bo']}")
    assert [(each["subject"], each["known_share"]) for each in scores] == [("anna", 1), ("bo", 0)]
    [day] = viewer.rows(f"routines/likelihood/{anna}&since=2024-03-12T00:00Z")
    assert day["observed_s"] < scores[0]["observed_s"] / 5

    def night_at(lon, lat):
        stay = {"start": "2025-01-07T00:00Z", "end": "2025-01-07T05:00Z", "lon": lon, "lat": lat}
        answer = viewer.post("routines/likelihood/", {"subject": ids["anna"], "stays": [stay]})
        return answer.json()["results"][0]["log_likelihood"]

    assert night_at(*HOME) > -0.5 > night_at(*WORK)
    for client, refusal in [(APIClient(), 401), (outsider, 404)]:
        for ask in (client.get, client.post):
            url = f"/api/v1/projects/{project.pk}/routines/likelihood/{anna}"
            assert ask(url).status_code == refusal

    for query, field, words in [
        ("", "subject", "Choose one of the 3"),
        (f"?subject={ids['brief']}", "subject", "takes 24 hours"),
        (f"{anna}&when=noon", "when", "such as Tuesday"),
    ]:
        assert words in viewer.get(f"routines/where/{query}").json()["fields"][field]


def test_synthesized_weeks_are_exported_and_saved_as_simulated_subjects(ids, owner):
    asked = {"subject": ids["anna"], "weeks": 2, "seed": 7}
    visits = owner.table("routines/synthesized/", **asked)
    fixes = owner.table("routines/synthesized/track/", **asked)
    assert set(visits.select("subject", "week", "simulated").rows()) == {
        ("anna", week, True) for week in (1, 2)
    }
    assert (
        b"<trkpt" in owner.get("routines/synthesized/track/", asked | {"format": "gpx"}).getvalue()
    )

    for _ in range(2):
        saved = owner.finish(owner.post("routines/synthesized/subjects/", asked | {"count": 2}))
        assert saved["state"] == "done"
    made = {name: each for name, each in owner.subjects().items() if each["simulated"]}
    assert set(made) == {f"synthesized{round_}-{nth}" for round_ in ("", " 2") for nth in (1, 2)}
    assert made["synthesized-1"]["fixes"] == fixes.height

    routines = owner.table(owner.run("routine")["outputs"]["routines"])
    scores = owner.rows(f"routines/likelihood/?subject={ids['anna']}")
    assert set(routines["subject"]) == set(ids)
    assert {each["subject"]: each for each in scores}["synthesized-1"]["known_share"] == 1


def test_saved_weeks_go_with_any_subject_that_they_came_from(ids, owner):
    def save(name, **whose):
        owner.finish(owner.post("routines/synthesized/subjects/", {"name": name, **whose}))

    save("like anna", subject=ids["anna"])
    save("like bo", subject=ids["bo"])
    owner.run("routine", as_group=True, members=[ids["anna"], ids["bo"]])
    save("like both")
    owner.delete(f"subjects/{ids['brief']}/")
    assert len(owner.subjects()) == 5
    owner.delete(f"subjects/{ids['anna']}/")
    assert set(owner.subjects()) == {"bo", "like bo-1"}
    assert [each["title"] for each in owner.rows("uploads/") if "like" in each["title"]] == [
        "like bo.parquet"
    ]
