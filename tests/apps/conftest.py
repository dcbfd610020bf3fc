"""A project with a fixed cast, on the real database. Jobs run in the test's own process."""

from io import BytesIO

import polars as pl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from apps.jobs.runner import work_on
from apps.projects.access import create_project
from apps.projects.accounts import find_user
from apps.projects.models import Role
from tests.apps.rows import fill


class Member(APIClient):
    """A signed-in user. A URL with no leading slash lies under the project's REST root."""

    def __init__(self, username, project):
        super().__init__()
        self.user, self.project = find_user(username, create=True), project
        self.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    def generic(self, method, path, *args, **options):
        if not path.startswith(("/", "http")):
            path = f"/api/v1/projects/{self.project.pk}/{path}"
        return super().generic(method, path, *args, **options)

    def finish(self, response):
        """Do the project's jobs, and return how the accepted one then stands."""
        assert response.status_code == 202, response.content
        work_on(self.project.pk)
        self.project.refresh_from_db()
        return self.get(response.json()["url"]).json()

    def send(self, content, name="tracks.csv", **answers):
        file = SimpleUploadedFile(name, content)
        return self.post("uploads/", {"file": file, **answers}, format="multipart")

    def upload(self, content, name="tracks.csv", **answers):
        return self.finish(self.send(content, name, **answers))

    def run(self, analysis, **params):
        return self.finish(self.post("runs/", {"analysis": analysis, "params": params}))

    def refresh(self):
        return self.finish(self.post("runs/refresh/"))

    def rows(self, url):
        response = self.get(url)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def table(self, url, **query):
        response = self.get(url, {"format": "csv", **query})
        assert response.status_code == 200, response.content
        return pl.read_csv(
            BytesIO(response.getvalue()), try_parse_dates=True, infer_schema_length=None
        )

    def subjects(self):
        return {subject["name"]: subject for subject in self.rows("subjects/")}


@pytest.fixture
def project(transactional_db):
    return create_project(find_user("owner", create=True), name="Study")


@pytest.fixture
def owner(project):
    return Member("owner", project)


@pytest.fixture
def editor(project):
    member = Member("editor", project)
    project.memberships.create(user=member.user, role=Role.EDITOR)
    return member


@pytest.fixture
def viewer(project):
    member = Member("viewer", project)
    project.memberships.create(user=member.user, role=Role.VIEWER)
    return member


@pytest.fixture
def outsider(project):
    """The owner of another project, which is the one that their relative URLs lie under."""
    return Member("outsider", create_project(find_user("outsider", create=True), name="Other"))


@pytest.fixture
def ids(owner, viewer):
    return fill(owner)
