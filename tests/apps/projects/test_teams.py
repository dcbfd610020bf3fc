"""Invitations, passwords, limits, and two people at once."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from apps.projects.accounts import issue_token
from apps.projects.models import Invitation, User
from tests.apps.elsewhere import elsewhere

PASSWORD = "fog over the third ridge"
NEW_ACCOUNT = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def sign_in(username, password, **headers):
    form = {"username": username, "password": password}
    return APIClient(**headers).post("/accounts/sign-in/", form, "multipart").status_code


def choose_password(link):
    client, form = APIClient(), {"new_password1": PASSWORD, "new_password2": PASSWORD}
    page = client.get(link)
    return page.status_code == 302 and client.post(page.url, form, "multipart").url == "/"


def test_an_invitation_makes_one_account_with_its_role(owner, project, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    made = owner.post("invitations/", {"role": "editor", "email": "new@example.org"}).json()
    assert made["emailed"] and made["link"] in mailoutbox[0].body
    assert "link" not in owner.rows("invitations/")[0]

    newcomer = APIClient()
    assert b"invites you as editor" in newcomer.get(made["link"]).content
    assert newcomer.post(made["link"], NEW_ACCOUNT, "multipart").url == project.get_absolute_url()
    assert newcomer.get(f"/api/v1/projects/{project.pk}/").json()["role"] == "editor"

    APIClient().post(made["link"], NEW_ACCOUNT | {"username": "second"}, "multipart")
    assert not User.objects.filter(username="second").exists()


@pytest.mark.parametrize("ending", ["withdrawn", "expired", "author left"])
def test_an_invitation_that_has_ended_admits_nobody(owner, editor, outsider, project, ending):
    made = owner.post("invitations/", {"role": "owner"}).json()
    if ending == "withdrawn":
        owner.delete(f"invitations/{made['id']}/")
    elif ending == "expired":
        Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    else:
        project.memberships.filter(user=editor.user).update(role="owner")
        project.memberships.filter(user=owner.user).update(role="viewer")
    key = made["link"].split("/")[-2]
    assert outsider.post("/api/v1/join/", {"key": key}).status_code == 404


def test_an_invitation_never_lowers_a_role(owner):
    key = owner.post("invitations/", {"role": "viewer"}).json()["link"].split("/")[-2]
    assert owner.post("/api/v1/join/", {"key": key}).json()["role"] == "owner"


def test_a_forgotten_password_is_reset_by_email_once(owner, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    owner.patch("/api/v1/account/", {"email": "o@example.org", "password": "the first of them"})
    assert owner.patch("/api/v1/account/", {"email": "x@example.org"}).status_code == 400
    APIClient().post("/accounts/forgotten/", {"email": "o@example.org"}, "multipart")
    link = re.search(r"http\S+", mailoutbox[0].body)[0]
    assert choose_password(link)
    assert (sign_in("owner", PASSWORD), choose_password(link)) == (302, False)


def test_only_an_administrator_resets_and_locks_out(owner, editor, outsider):
    person = f"/api/v1/users/{editor.user.pk}/"
    assert owner.post(f"{person}reset/").status_code == 403
    assert owner.get("/accounts/people/").status_code == 403

    User.objects.filter(pk=outsider.user.pk).update(is_superuser=True)
    assert b"editor" in outsider.get("/accounts/people/").content
    assert outsider.get(f"/api/v1/projects/{owner.project.pk}/").status_code == 404
    assert choose_password(outsider.post(f"{person}reset/").json()["link"])
    program = APIClient(HTTP_AUTHORIZATION=f"Bearer {issue_token(editor.user).token}")
    outsider.patch(person, {"active": False})
    assert (program.get("/api/v1/projects/").status_code, sign_in("editor", PASSWORD)) == (401, 200)


def test_wrong_passwords_lock_out_whatever_address_is_claimed(owner):
    owner.patch("/api/v1/account/", {"password": PASSWORD})
    for attempt in range(10):
        sign_in("owner", "wrong", HTTP_X_FORWARDED_FOR=f"192.0.2.{attempt}")
    assert sign_in("owner", PASSWORD) == 429


def test_too_many_requests_are_refused_for_that_user_alone(owner, editor, settings, monkeypatch):
    settings.REQUESTS_PER_MINUTE = 3
    monkeypatch.setattr("apps.projects.rates.time", type("Still", (), {"time": lambda: 45.0}))
    answers = [owner.get("subjects/") for _ in range(4)]
    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert answers[-1]["Retry-After"] == "15"
    assert editor.get("subjects/").status_code == 200


def test_of_two_edits_of_one_thing_the_second_hears_of_the_first(owner, editor):
    made = owner.post("deployments/", {"device": "d", "subject": "a", "end": "2024-03-04"}).json()

    def edit(member, day):
        change = {"end": f"2024-04-0{day}T00:00", "was": {"end": "2024-03-04T23:59:59"}}
        return elsewhere(lambda: member.patch(f"deployments/{made['id']}/", change).status_code)

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(edit, [owner, editor], [1, 2])) == [200, 409]


def test_edits_of_two_fields_both_count(owner):
    owner.patch("", {"name": "Renamed", "was": {"name": "Study"}})
    now = owner.patch("", {"kind": "fleet", "was": {"kind": ""}}).json()
    assert (now["name"], now["kind"]) == ("Renamed", "fleet")
    stale = owner.patch("", {"name": "Other", "was": {"name": "Study"}})
    assert (stale.status_code, "to Renamed" in stale.json()["detail"]) == (409, True)


def test_an_unknown_address_gives_the_one_shape_of_an_error(owner):
    detail = "There is no such address. The page /api/ lists them."
    assert owner.get("nothing/").json() == {"detail": detail, "fields": {}}


def test_a_server_that_is_called_by_another_name_says_what_to_set(owner):
    for path in ("/", "/api/v1/projects/"):
        refusal = owner.get(path, HTTP_HOST="tracks.example.org")
        assert (refusal.status_code, b"LACHESIS_URL" in refusal.content) == (400, True)
    assert b"no such page" in owner.get("/nothing/").content
