"""A simulated project, for someone with no file at hand. The real jobs give its results."""

from io import BytesIO

from django.core.files.base import ContentFile
from django.db import transaction

from apps.projects.access import create_project
from apps.projects.models import Project, User
from apps.runs.starting import STANDARD_TARGETS, start_run
from apps.tracks.models import Upload
from lachesis.simulate.demo import demo_fixes

FILE_NAME = "simulated-commuters.parquet"


@transaction.atomic
def demo_project(user: User) -> Project:
    """The user's demo, made if they have none."""
    if made := Project.objects.visible_to(user).filter(jobs__upload__simulated=True).first():
        return made
    project = create_project(user, name="Demo: simulated commuters", kind=Project.Kind.PEOPLE)
    file = BytesIO()
    demo_fixes(seed=0).write_parquet(file)
    Upload.objects.create(
        project=project,
        author=user,
        title=FILE_NAME,
        file=ContentFile(file.getvalue(), FILE_NAME),
        size=file.getbuffer().nbytes,
        simulated=True,
    )
    start_run(project, user, STANDARD_TARGETS, {}, automatic=True)
    return project
