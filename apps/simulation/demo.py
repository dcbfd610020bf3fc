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
from lachesis.simulate.demos.bears import demo_wildlife
from lachesis.simulate.demos.commuters import TIMEZONE, demo_fixes
from lachesis.simulate.demos.drivers import with_drives
from lachesis.simulate.fleet import diverted_pallet
from lachesis.simulate.journeys import demo_traveller

COMMUTERS = "Demo: simulated commuters"
BEARS = "Demo: simulated bears"
FLEET = "Demo: simulated delivery fleet"


@transaction.atomic
def make_demos(user: User) -> Project:
    """Make whichever demos the user lacks, and return the one to open first."""
    made = {project.name: project for project in Project.objects.visible_to(user)}
    for name, kind, zone, fill in (
        (COMMUTERS, Project.Kind.PEOPLE, TIMEZONE, _commuters),
        (BEARS, Project.Kind.WILDLIFE, TIMEZONE, _bears),
        (FLEET, Project.Kind.FLEET, "Europe/Amsterdam", _fleet),
    ):
        if name not in made:
            made[name] = create_project(user, name=name, kind=kind, timezone=zone)
            fill(made[name], user)
    return made[COMMUTERS]


def _commuters(project: Project, user: User) -> None:
    fixes, samples = with_drives(demo_fixes(seed=0))
    _upload(project, user, "tracks", pl.concat([fixes, demo_traveller()], how="diagonal_relaxed"))
    _upload(project, user, "phone-sensors", samples)
    # The quick analyses first, so that the map is not empty while the others run.
    start_run(project, user, STANDARD_TARGETS, {}, automatic=True)
    start_run(project, user, [*STANDARD_TARGETS, "routine", "driving-profile"], {}, automatic=True)
    start_run(project, user, ["next-place"], {})


def _bears(project: Project, user: User) -> None:
    fixes, pois = demo_wildlife()
    _upload(project, user, "tracks", fixes)
    layer = pois.select("name", "category", pl.col("geometry").bin.encode("hex")).write_csv()
    file = ContentFile(layer.encode(), "simulated-pois.csv")
    PoiImport.objects.create(
        project=project, author=user, title=str(file.name), file=file, answers={}
    )
    start_run(project, user, [*STANDARD_TARGETS, "activities", "sites"], {}, automatic=True)


def _fleet(project: Project, user: User) -> None:
    _upload(project, user, "tracks", diverted_pallet().fixes)
    start_run(project, user, STANDARD_TARGETS, {}, automatic=True)
    start_run(project, user, ["look-ahead"], {"epochs": 3, "test_from": "2025-03-12T00:00Z"})


def _upload(project: Project, user: User, name: str, table: pl.DataFrame) -> None:
    parquet = BytesIO()
    table.write_parquet(parquet)
    file = ContentFile(parquet.getvalue(), f"simulated-{name}.parquet")
    Upload.objects.create(
        project=project,
        author=user,
        title=str(file.name),
        file=file,
        size=file.size,
        simulated=True,
    )
