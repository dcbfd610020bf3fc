"""Walks the URL table, so that a new view is checked without anyone having to remember it."""

import re

from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from tests.apps.rows import NAMES

PUBLIC = {"healthz", "api-docs", "api-schema", "enter", "sign-in", "sign-out"}
PUBLIC |= {"join", "forgotten", "password_reset_confirm"}
PUBLIC |= {"likelihood"}  # Viewers may POST to it, so its own tests try each role.
METHODS = ["get", "post", "put", "patch", "delete"]


def routes(patterns=None, prefix="/"):
    for entry in patterns or get_resolver().url_patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        elif entry.name not in PUBLIC:
            yield prefix + str(entry.pattern)


def filled(route, project, ids):
    """The route's URL. An id is that of a row of the collection named before it."""

    def value(match):
        name = match["name"]
        if name == "project":
            return match["before"] + str(project.pk)
        return match["before"] + (ids.get(match["before"].strip("/")) or NAMES.get(name, "0"))

    return re.sub(r"(?P<before>[\w-]*/?)<(\w+:)?(?P<name>\w+)>", value, route)


def test_each_role_gets_what_it_may_and_no_more(project, ids, owner, editor, viewer, outsider):
    anonymous, wrong = APIClient(), []
    queries = ["", "?column=start", f"?run={ids['runs']}&subject={ids['subjects']}"]
    query = ""

    def expect(who, client, method, url, allowed):
        status = getattr(client, method)(url + query).status_code
        if status not in allowed:
            wrong.append(f"{who} {method} {url}: {status}")

    for route in routes():
        url = filled(route, project, ids)
        for method in METHODS:
            expect("anonymous", anonymous, method, url, {302, 401, 405})
        if ":project>" not in route:
            continue
        for query in queries:  # Views refuse what they do not know, so this finds one that suits.
            if (read := owner.get(url + query).status_code) not in (400, 404):
                break
        # A 400 is for a query that the view needs, and comes only after the permission check.
        lacking = {404} if "/models/" in route else set()  # The run has trained none.
        expect("owner", owner, "get", url, {200, 204, 400, 405, *lacking})
        expect("viewer", viewer, "get", url, {read})
        for method in METHODS:
            expect("outsider", outsider, method, url, {404, 405})
            if url.count("-") >= 8:  # our row's id, under the outsider's own project
                expect(
                    "borrower", outsider, method, filled(route, outsider.project, ids), {404, 405}
                )
            if method != "get":
                expect("viewer", viewer, method, url, {403, 405})
                if route.endswith(":project>/") or re.search("/members/|/invitations/", route):
                    expect("editor", editor, method, url, {403, 405})
    assert not wrong, "\n".join(wrong)


def test_lists_and_references_reach_only_ones_own_project(ids, outsider):
    assert [each["name"] for each in outsider.rows("/api/v1/projects/")] == ["Other"]
    assert b"Study" not in outsider.get("/").content
    assert [name for name in ids if outsider.rows(f"{name}/")] == ["members"]
    assert outsider.get("fixes/", {"subject": ids["subjects"]}).status_code == 400
    assert outsider.get("fixes/", {"run": ids["runs"]}).status_code == 400
    naming = {"name": "x", "run": ids["runs"], "destinations": [1]}
    assert "run" in outsider.post("places/", naming).json()["fields"]
