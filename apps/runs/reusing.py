"""Models on their way out of a project and into a run.

In the project a model knows subjects by their ids. In a file it knows them by name, so that they
are recognised in another project, on another server or by the command line.
"""

import polars as pl

from apps.runs.models import PartTable, Run
from apps.runs.results import read_output, subject_names
from lachesis.analyses.declaration import Kind
from lachesis.analyses.plan import Plan
from lachesis.errors import InputError
from lachesis.learning.files import ModelFile


def models_of(run: Run) -> list[str]:
    """The names of the models that a run gave, which are files rather than tables."""
    outputs = run.plan.outputs.values() if run.has_results else []
    if not (names := [out.name for out in outputs if out.kind is Kind.MODEL]):
        return []
    stored = PartTable.objects.filter(part__runs=run, output__in=names)
    return list(stored.values_list("output", flat=True))


def model_to_download(run: Run, name: str) -> pl.DataFrame:
    model = ModelFile.from_bytes(read_output(run, name).item())
    return model.renamed(subject_names(run.project)).to_table()


def model_to_reuse(run: Run, plan: Plan) -> pl.DataFrame | None:
    """The one that was sent with a run, or the last that its plan can use of an earlier run's."""
    if run.sent_model:
        with run.sent_model.open("rb") as file:
            content = file.read()
    elif run.model:
        offered = models_of(run.model)
        if not (names := [name for name in plan.outputs if name in offered]):
            raise InputError("That run has no such model, or it went with fixes that were removed.")
        content = read_output(run.model, names[-1]).item()
    else:
        return None
    ids = {name: pk for pk, name in subject_names(run.project).items()}
    return ModelFile.from_bytes(content).renamed(ids).to_table()
