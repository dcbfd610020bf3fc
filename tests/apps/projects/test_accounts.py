from rest_framework.test import APIClient

from apps.projects.accounts import find_user, sign_in_path


def signed_in(client):
    return client.get("/").status_code == 200


def test_a_link_signs_in_once(transactional_db):
    path = sign_in_path(find_user("new", create=True))
    first, second = APIClient(), APIClient()
    first.get(path)
    assert b"has been used" in second.get(path, follow=True).content
    assert (signed_in(first), signed_in(second)) == (True, False)


def test_a_link_leads_nowhere_else(owner):
    assert owner.get(sign_in_path(owner.user), {"next": "//example.org/"}).url == "/"


def test_no_password_works_until_one_is_set(owner):
    def sign_in(password):
        client = APIClient()
        client.post("/accounts/sign-in/", {"username": "owner", "password": password}, "multipart")
        return signed_in(client)

    assert not any(map(sign_in, ["", "owner", "admin"]))
    chosen = "fog over the third ridge"
    owner.post("/accounts/", {"new_password1": chosen, "new_password2": chosen}, "multipart")
    assert sign_in(chosen)


def test_a_token_is_shown_once_and_can_be_revoked(owner, outsider):
    made = owner.post("/api/v1/tokens/").json()
    program = APIClient(HTTP_AUTHORIZATION=f"Bearer {made['token']}")
    assert program.get("/api/v1/projects/").json()["count"] == 1
    assert "token" not in owner.rows("/api/v1/tokens/")[0]
    assert outsider.delete(f"/api/v1/tokens/{made['id']}/").status_code == 404
    owner.delete(f"/api/v1/tokens/{made['id']}/")
    assert program.get("/api/v1/projects/").status_code == 401


def test_members_come_and_go_but_an_owner_remains(owner, outsider, project):
    [own] = owner.rows("members/")
    assert "needs an owner" in owner.delete(f"members/{own['id']}/").json()["detail"]
    assert owner.patch(f"members/{own['id']}/", {"role": "viewer"}).status_code == 400
    assert "Nobody" in owner.post("members/", {"user": "x", "role": "owner"}).json()["detail"]

    owner.post("members/", {"user": "outsider", "role": "owner"})
    assert owner.delete(f"members/{own['id']}/").status_code == 204
    assert owner.get("").status_code == 404
    assert outsider.get(f"/api/v1/projects/{project.pk}/").json()["role"] == "owner"
