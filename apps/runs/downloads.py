"""Results and fixes as files to download."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import polars as pl
from django.conf import settings
from django.http import FileResponse
from django.utils.text import slugify

from apps.projects.models import Project
from apps.runs.models import Run
from apps.runs.results import outputs_of, read_output, subject_names, with_names
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import Kind
from lachesis.cleaning import Rules, flag_fixes
from lachesis.fixes import VOUCHED
from lachesis.io.export import FORMATS, with_stop_ids, write


def download(
    project: Project, name: str, batches: Iterable[pl.DataFrame], kind: Kind, format: str
) -> FileResponse:
    """Written to disk a batch at a time, since several formats cannot be written to a socket."""
    with TemporaryDirectory(dir=settings.CACHE_ROOT) as folder:
        path = Path(folder, f"download{FORMATS[format].suffix}")
        write(batches, kind, format, path, name=name)
        file = path.open("rb")  # It stays readable once its folder is gone.
    return FileResponse(
        file,
        as_attachment=True,
        filename=f"{slugify(project.name, allow_unicode=True) or 'lachesis'}-{name}{path.suffix}",
        content_type=FORMATS[format].media_type,
    )


def rules_of(run: Run | None) -> Rules:
    return run.plan.params_of(Rules) if run else Rules()


def flagged_fixes(
    project: Project, run: Run | None, subjects: Collection[UUID] | None = None
) -> Iterator[pl.DataFrame]:
    """Every fix with all its columns, its flag under the run's rules, and its stop in the run."""
    store, names = FixStore(project, extras=True), subject_names(project)
    everyone: list[UUID | None] = [*project.subjects.tracked().values_list("pk", flat=True), None]
    stays = read_output(run, "stays", subjects) if run and "stays" in outputs_of(run) else None
    columns = store.columns()
    for batch in store.batches(subjects or everyone):
        fixes = flag_fixes(store.read(batch), rules_of(run)).drop(VOUCHED, strict=False)
        fixes = pl.concat([columns.to_frame(), fixes], how="diagonal_relaxed")
        fixes = with_names(fixes if stays is None else with_stop_ids(fixes, stays), names)
        yield fixes.sort("subject", nulls_last=True, maintain_order=True)
