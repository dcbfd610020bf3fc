"""The slips that people make with curl are forgiven, or named."""

from rest_framework.test import APIClient

from tests.samples import as_csv, commute

FORM = "application/x-www-form-urlencoded"


def test_an_address_needs_no_last_slash(owner):
    made = owner.post("/api/v1/projects", {"name": "Second"})
    assert (made.status_code, made.json()["name"]) == (201, "Second")


def test_each_slip_is_named(owner):
    for words, response in [
        ("Bearer TOKEN", APIClient().get("/api/v1/projects/", HTTP_AUTHORIZATION="Token abc")),
        ("application/json", owner.patch("", '{"name": "x"}', content_type=FORM)),
        ("file=@PATH", owner.post("uploads/", {"file": "tracks.csv"}, format="multipart")),
        ("file=@PATH", owner.post("uploads/", as_csv(commute()), content_type=FORM)),
        ("tz: There is no such field. Choose from timezone", owner.send(b"a,b", tz="UTC")),
        ("limit: A valid integer", owner.get("subjects/?limit=all")),
        ("offset: Ensure", owner.get("subjects/?offset=-1")),
    ]:
        assert words in response.json()["detail"]


def test_subjects_are_found_by_name(owner, project):
    for name in ("10", "105", "7"):
        project.subjects.create(name=name)
    assert [each["name"] for each in owner.rows("subjects/?name=10&name=7")] == ["10", "7"]
