"""Simulated projects, for someone with no file at hand. The real jobs give their results."""

from io import BytesIO

import polars as pl
from django.core.files.base import ContentFile
from django.db import transaction

from apps.pois.models import PoiImport
from apps.projects.access import create_project
from apps.projects.models import Project, User
from apps.runs.history import STANDARD_TARGETS
from apps.runs.starting import start_run
from apps.tracks.models import Upload
from lachesis.simulate.demo import TIMEZONE, demo_fixes
from lachesis.simulate.wildlife import demo_wildlife

COMMUTERS, BEARS = "Demo: simulated commuters", "Demo: simulated bears"


@transaction.atomic
def make_demos(user: User) -> Project:
    """Make whichever demos the user lacks, and return the one to open first."""
    made = {project.name: project for project in Project.objects.visible_to(user)}
    if COMMUTERS not in made:
        made[COMMUTERS] = _project(user, COMMUTERS, Project.Kind.PEOPLE, demo_fixes(seed=0))
        start_run(made[COMMUTERS], user, STANDARD_TARGETS, {}, automatic=True)
    if BEARS not in made:
        fixes, pois = demo_wildlife()
        bears = _project(user, BEARS, Project.Kind.WILDLIFE, fixes)
        layer = pois.select("name", "category", pl.col("geometry").bin.encode("hex")).write_csv()
        file = ContentFile(layer.encode(), "simulated-pois.csv")
        PoiImport.objects.create(
            project=bears, author=user, title=str(file.name), file=file, answers={}
        )
        start_run(bears, user, [*STANDARD_TARGETS, "activities", "sites"], {}, automatic=True)
    return made[COMMUTERS]


def _project(user: User, name: str, kind: Project.Kind, fixes: pl.DataFrame) -> Project:
    project = create_project(user, name=name, kind=kind, timezone=TIMEZONE)
    parquet = BytesIO()
    fixes.write_parquet(parquet)
    file = ContentFile(parquet.getvalue(), "simulated-tracks.parquet")
    Upload.objects.create(
        project=project,
        author=user,
        title=str(file.name),
        file=file,
        size=file.size,
        simulated=True,
    )
    return project
