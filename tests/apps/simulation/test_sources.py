import polars as pl
import pytest

from apps.simulation.sources import note_sources
from apps.tracks.models import Upload
from tests.samples import as_csv, commute

HANDOVER = "2024-03-05T00:00Z"


@pytest.fixture
def likeness(owner):
    """Makes a simulated subject, as if from the fixes that this one has now."""

    def likeness(name):
        sent = owner.send(as_csv(commute("twin", days=1)))
        Upload.objects.filter(pk=sent.json()["id"]).update(simulated=True)
        note_sources(Upload.objects.get(pk=sent.json()["id"]), [owner.subjects()[name]["id"]])
        owner.finish(sent)

    return likeness


def outlives(owner, name):
    assert owner.delete(f"subjects/{owner.subjects()[name]['id']}/").status_code == 204
    return "twin" in owner.subjects()


def test_only_a_file_that_it_was_made_from_takes_it_along(owner, likeness):
    first = owner.upload(as_csv(commute(days=1)))
    likeness("a")
    owner.delete(owner.upload(as_csv(commute(days=1, first_day=2)))["url"])
    assert set(owner.subjects()) == {"a", "twin"}
    owner.delete(first["url"])
    assert not owner.subjects()
    assert not owner.rows("uploads/")


def test_a_merge_hands_it_on(owner, likeness):
    owner.upload(as_csv(commute("a", days=1), commute("b", days=1, first_day=2)))
    likeness("a")
    ids = {name: each["id"] for name, each in owner.subjects().items()}
    owner.post(f"subjects/{ids['a']}/merge/", {"into": ids["b"]})
    assert set(owner.subjects()) == {"b", "twin"}
    assert not outlives(owner, "b")


def test_it_goes_with_whoever_took_its_fixes_over_and_not_with_the_collars_next_wearer(
    owner, likeness
):
    owner.upload(as_csv(commute().select("time", "lon", "lat", collar_id=pl.lit("C1"))))
    worn = owner.post("deployments/", {"device": "C1", "subject": "doe", "end": HANDOVER}).json()
    likeness("doe")
    owner.post("deployments/", {"device": "C1", "subject": "buck", "start": HANDOVER})
    assert outlives(owner, "buck")
    owner.delete(f"deployments/{worn['id']}/")
    owner.post("deployments/", {"device": "C1", "subject": "hind", "end": HANDOVER})
    assert not outlives(owner, "hind")


@pytest.mark.parametrize("how", ["subjects", "uploads"])
def test_it_goes_with_the_stand_in_that_its_fixes_returned_to(owner, likeness, how):
    file = owner.upload(
        as_csv(commute(days=1).select("time", "lon", "lat", collar_id=pl.lit("C1")))
    )
    stand_in = owner.subjects()["C1"]["id"]
    worn = owner.post("deployments/", {"device": "C1", "subject": "doe"}).json()
    likeness("doe")
    owner.delete(f"deployments/{worn['id']}/")
    owner.upload(as_csv(commute("other", days=1, north=1)))
    assert outlives(owner, "other")
    owner.delete(f"{how}/{stand_in if how == 'subjects' else file['id']}/")
    assert "twin" not in owner.subjects()
