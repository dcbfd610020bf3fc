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
from apps.runs.inputs import Inputs
from apps.runs.models import Run
from apps.runs.results import subject_names, with_names
from apps.runs.starting import plan_for
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import Kind
from lachesis.analyses.engine import run_steps
from lachesis.cleaning import Rules
from lachesis.errors import InputError
from lachesis.io.export import FORMATS, with_stop_ids, write
from lachesis.tables.fixes import REQUIRED, VOUCHED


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


def flagged_fixes(
    project: Project, run: Run | None, subjects: Collection[UUID] | None = None
) -> Iterator[pl.DataFrame]:
    """Every fix with all its columns, its flag and its stop, under the run's settings.

    Both are worked out afresh, so they are right even if fixes have come since the run.
    """
    plan = run.plan if run else plan_for(project, ["destinations"], {})
    if not (detector := plan.provider("stays")):
        raise InputError("That run found no stops.")
    steps = [step for step in plan.steps if isinstance(step.params, Rules) or step is detector]
    inputs, takes = Inputs(project), [name for step in steps for name in step.takes]
    wide, names = FixStore(project, extras=True), subject_names(project)
    no_fixes = wide.columns().to_frame()
    everyone: list[UUID | None] = [*project.subjects.tracked().values_list("pk", flat=True), None]

    for batch in wide.batches(subjects or everyone):
        # Rules need whole tracks. The user's columns, often far larger, can come a piece at a time.
        cleaned, found = run_steps(steps, inputs.among(takes, batch)).values()
        flags = cleaned["flags"].cast({"subject": pl.Categorical})
        for piece in wide.stream(batch):
            fixes = pl.concat([no_fixes, piece], how="diagonal_relaxed")
            fixes = fixes.drop("flag", VOUCHED, strict=False).join(
                flags, REQUIRED.names(), "left", nulls_equal=True, maintain_order="left"
            )
            fixes = with_names(with_stop_ids(fixes, found["stays"]), names)
            yield fixes.sort("subject", nulls_last=True, maintain_order=True)
