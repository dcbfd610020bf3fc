"""The job that generates tracks, and stores them as simulated subjects."""

from io import BytesIO
from itertools import count
from uuid import UUID

import polars as pl
from django.core.files.base import ContentFile
from django.db import transaction
from pydantic import Field

from apps.pois.tables import poi_table
from apps.projects.models import Project, User
from apps.simulation.models import Simulation
from apps.simulation.sources import note_sources
from apps.tracks.importing import import_upload
from apps.tracks.models import Series, Subject, Upload
from apps.tracks.store import FixStore
from lachesis.cleaning.flagging import flag_fixes
from lachesis.errors import ParamError
from lachesis.progress import Progress, portion
from lachesis.simulate.animals.generator import generate
from lachesis.simulate.animals.settings import Settings
from lachesis.simulate.plane import middle_of

MAX_CHOSEN = 10_000


class NewSimulation(Settings):
    like: UUID | None = Field(None, description="A subject to fit to, in place of the preset.")
    categories: list[str] = Field(
        [], max_length=MAX_CHOSEN, description="Visit the POIs of these categories."
    )
    pois: list[str] = Field(
        [], max_length=MAX_CHOSEN, description="And those with these ids. With none, random ones."
    )


@transaction.atomic
def start_simulation(project: Project, author: User, asked: NewSimulation) -> Simulation:
    subject = _model_subject(project, asked)
    _chosen_pois(project, asked)
    job = Simulation.objects.create(
        project=project,
        author=author,
        title=f"{asked.name}.parquet",
        size=0,
        simulated=True,
        asked=asked.model_dump(mode="json"),
    )
    note_sources(job, [subject.pk] if subject else [])
    return job


def generate_upload(job: Simulation, progress: Progress) -> None:
    project, asked = job.project, NewSimulation.model_validate(job.asked)
    progress(0, "Generating tracks")
    subject, pois = _model_subject(project, asked), _chosen_pois(project, asked)
    settled: dict[str, object] = {"name": free_name(project, asked.name)}
    if asked.lon is None and subject is None and (other := project.subjects.tracked().first()):
        fixes = FixStore(project).read([other.pk])
        middle = middle_of(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
        # Only roughly, since these tracks outlast that subject.
        settled["lon"], settled["lat"] = (round(degrees, 1) for degrees in middle)
    like = _cleaned(subject) if subject else None
    fixes = generate(asked.model_copy(update=settled), like, pois).fixes
    import_generated(job, fixes, portion(progress, 0.3, 1))


def import_generated(job: Upload, fixes: pl.DataFrame, progress: Progress) -> None:
    """Give an upload that has no file yet these fixes as its file, and read it in."""
    parquet = BytesIO()
    fixes.write_parquet(parquet)
    job.size = parquet.tell()
    job.file.save(job.title, ContentFile(parquet.getvalue()), save=False)
    try:
        job.save(update_fields=["file", "size"])
        import_upload(job, progress)
    except Exception:
        job.file.delete(save=False)  # Its row is about to forget it.
        raise


def _model_subject(project: Project, asked: NewSimulation) -> Subject | None:
    subject = project.subjects.tracked().filter(pk=asked.like).first() if asked.like else None
    if asked.like and not subject:
        raise ParamError({"like": "The project has no such subject with fixes."})
    return subject


def _chosen_pois(project: Project, asked: NewSimulation) -> pl.DataFrame | None:
    if not (asked.categories or asked.pois):
        return None
    pois = poi_table(project)
    for field, column in (("categories", "category"), ("pois", "poi")):
        if unknown := set(getattr(asked, field)).difference(pois[column]):
            raise ParamError({field: f"No POI matches {min(unknown)[:80]!r}."})
    return pois.filter(pl.col("category").is_in(asked.categories) | pl.col("poi").is_in(asked.pois))


def _cleaned(subject: Subject) -> pl.DataFrame:
    return flag_fixes(FixStore(subject.project).read([subject.pk])).filter(pl.col("flag").is_null())


def free_name(project: Project, wanted: str) -> str:
    """One that no subject has had, or the new tracks would be added to the old."""
    had = {
        *project.subjects.values_list("name", flat=True),
        *project.devices.values_list("name", flat=True),
        *Series.objects.filter(device__project=project).values_list("name", flat=True),
    }
    taken = {name.rpartition("-")[0] for name in had}
    names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in names if name not in taken)
