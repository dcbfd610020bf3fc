import html
import json
import re

import pytest

import lachesis
from tests.samples import as_csv, commute


def simulate(member, **asked):
    return member.finish(member.post("simulations/", {"subjects": 2, "days": 10} | asked))


def page(member, **query):
    response = member.get(f"/projects/{member.project.pk}/detectors/", query)
    assert response.status_code == 200
    return response.content.decode()


def buttons(member):
    """The runs that the page offers."""
    return [json.loads(html.unescape(each)) for each in re.findall('job="(.*?)"', page(member))]


def test_generated_tracks_become_simulated_subjects_with_their_labels(owner):
    upload = simulate(owner, preset="deer", seed=7)
    assert (upload["state"], upload["report"]["new"]) == ("done", 480)
    assert upload["size"] == len(owner.get(upload["url"] + "original/").getvalue())
    assert [each["simulated"] for each in owner.subjects().values()] == [True, True]
    assert (owner.project.kind, owner.project.timezone) == ("", "")
    expected = lachesis.generate(preset="deer", seed=7, subjects=2, days=10)["fixes"]
    stored = owner.table("fixes/").select(expected.columns)
    assert stored.rows() == expected.rows()
    assert owner.delete(upload["url"]).status_code == 204
    assert not owner.subjects()


def test_a_second_set_never_joins_the_first_and_lies_near_the_real_tracks(owner):
    owner.upload(as_csv(commute("a-1", days=4)))
    like = owner.subjects()["a-1"]["id"]
    assert simulate(owner, name="a", subjects=1)["state"] == "done"
    assert simulate(owner, name="a", subjects=1, days=1, like=like)["state"] == "done"
    fixes = {name: each["fixes"] for name, each in owner.subjects().items()}
    assert fixes == {"a-1": commute(days=4).height, "a 2-1": 240, "a 3-1": 24 * 60}
    assert (owner.table("fixes/")["lat"] - 46).abs().max() < 0.5
    assert owner.delete(f"subjects/{like}/").status_code == 204
    assert list(owner.subjects()) == ["a 2-1"], "only what was fitted to it goes with it"


@pytest.mark.parametrize(
    "asked", [{"days": 0}, {"categories": ["po\0nd"]}, {"pois": ["1"]}, {"weeks": 1}, {"like": "a"}]
)
def test_bad_settings_are_refused_by_name_and_leave_nothing(owner, asked):
    assert owner.post("simulations/", asked).json()["fields"].keys() == asked.keys()
    assert not owner.rows("uploads/")


def test_only_the_projects_own_subjects_can_be_fitted_to(owner, outsider):
    owner.upload(as_csv(commute().head(30)))
    like = owner.subjects()["a"]["id"]
    assert outsider.post("simulations/", {"like": like}).status_code == 400
    assert "this track has 30" in simulate(owner, like=like)["error"]


def test_the_pages_runs_keep_the_other_settings_and_use_the_recommended_ones(owner, viewer):
    owner.upload(as_csv(commute("<b>a</b>", days=4), commute("brief").head(5)))
    owner.run("destinations", scale_m=321, roaming_m=77, stays="stays")
    [comparing] = buttons(owner)
    compared = owner.finish(owner.post("runs/", comparing))
    assert compared["params"]["roaming_m"] == 77
    [best] = [
        row for row in owner.rows(compared["outputs"]["detector_scores"]) if row["recommended"]
    ]

    adopted = owner.finish(owner.post("runs/", buttons(owner)[1]))
    steps = {step["analysis"]: step["params"] for step in adopted["steps"]}
    assert steps[best["analysis"]].items() >= json.loads(best["params"]).items()
    assert steps["destinations"]["scale_m"] == 321

    seen = page(viewer, subject="nobody")
    assert "Every detector on &lt;b&gt;a&lt;/b&gt;" in seen
    assert "Simulated figures" in seen
    assert "this track has 5" in seen
    assert "<form" not in seen


def test_animals_visit_the_chosen_pois_and_ib_smot_is_then_scored(owner):
    def add(category, lon):
        geometry = {"type": "Point", "coordinates": [lon, 46]}
        return owner.post("pois/", {"category": category, "geometry": geometry}).json()["id"]

    ids = [add("pond", 11), add("pond", 11.02), add("den", 11.04), add("den", 11.06)]
    assert "two POIs" in simulate(owner, pois=ids[:1])["error"]
    simulate(owner, categories=["pond"], pois=ids[2:3])
    stops = owner.table("fixes/").filter(mode="stop")
    assert set(stops["lon"].round(2)) == {11, 11.02, 11.04}
    scores = owner.rows(owner.run("detectors")["outputs"]["detector_scores"])
    assert max(row["accuracy"] for row in scores if row["detector"] == "IB-SMoT") > 0.95
    assert 'value="den"' in page(owner)
