from apps.demo.models import Demo
from apps.demo.tour import STEPS
from apps.projects.models import Project
from tests.browser.demo_tour import VIEWS


def start(member):
    return member.post("/api/v1/demos/").json()["projects"]


def test_only_the_demos_that_a_user_lacks_are_made(owner):
    commuters, bears, fleet = start(owner)
    assert start(owner) == [commuters, bears, fleet]
    Project.objects.get(pk=bears).delete()
    Demo.objects.get(project=fleet).cancel()
    again = start(owner)
    assert again[0] == commuters
    assert not {bears, fleet}.intersection(again)


def test_each_user_tours_their_own(owner, outsider):
    commuters, *_ = start(owner)
    assert owner.get("/tour/modes/")["Location"].startswith(f"/projects/{commuters}/?")
    assert outsider.get("/tour/modes/")["Location"] == "/"
    assert commuters not in start(outsider)
    assert owner.get("/tour/nowhere/").status_code == 404


def test_only_a_demo_has_the_tour(owner):
    commuters, *_ = start(owner)
    assert b"3 of 10" in owner.get(f"/projects/{commuters}/?tour=drivers").content
    assert b"Tour of the demo" not in owner.get(f"/projects/{owner.project.pk}/").content


def test_the_browser_test_walks_every_step():
    assert list(VIEWS) == list(STEPS)
