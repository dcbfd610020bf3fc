"""A finished run's results, for people to read."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import Q
from django.http import Http404

from apps.jobs.models import State
from apps.projects.models import Project
from apps.projects.rest import Conflict
from apps.runs.models import Run
from apps.runs.storage import load_output
from lachesis.analyses.declaration import Kind, Output
from lachesis.cleaning import Rules

# An output of events, and the columns by which other outputs sum them up.
_SUMMED_UP = (
    ("trips", ["path"]),
    ("trips", ["origin", "destination"]),
    ("visits", ["destination"]),
)


def outputs_of(run: Run) -> dict[str, Output]:
    """What people can fetch from a run."""
    outputs = run.plan.outputs if run.has_results else {}
    tables = (out for out in outputs.values() if out.stored and out.kind is not Kind.MODEL)
    return {out.name: out for out in tables if not out.internal}


def rules_of(run: Run | None) -> Rules:
    return run.plan.params_of(Rules) if run else Rules()


def require_results(run: Run) -> None:
    if run.state in (State.QUEUED, State.RUNNING):
        raise Conflict(f"This run is only {run.progress:.0%} done. Wait until its state is done.")
    if run.expired:
        raise Http404("This run's results went with fixes that were withdrawn. Run it again.")
    if not run.has_results:
        raise Http404(f"This run has no results: its state is {run.state}. {run.error}".strip())


def read_output(run: Run, name: str, subjects: Collection[UUID] | None = None) -> pl.DataFrame:
    """An output, or what of it concerns some subjects. `subject` is an id."""
    require_results(run)
    if not ((output := run.plan.outputs.get(name)) and output.stored):
        raise Http404(f"This run has no output called {name}.")
    table = _load(run, output, subjects)
    if "subject" in table.columns:
        # A project-wide step leaves them in the order of the subjects' ids, which means nothing.
        table = in_order_of(subject_names(run.project), table)
    return table if subjects is None else concerning(subjects, table, run)


def concerning(subjects: Collection[UUID], table: pl.DataFrame, run: Run) -> pl.DataFrame:
    if "subject" in table.columns:
        table = table.filter(pl.col("subject").is_in(list(map(str, subjects))).fill_null(True))
    return summing_up(table, run, lambda source: read_output(run, source, subjects))


def _load(run: Run, output: Output, subjects: Collection[UUID] | None = None) -> pl.DataFrame:
    step = run.plan.provider(output.name)
    parts = run.parts.filter(analysis=step and step.name).order_by("subject__name")
    if subjects is not None:
        parts = parts.filter(Q(subject__in=subjects) | Q(subject=None))
    return load_output(output, list(parts.values_list("pk", flat=True)))


def summing_up(
    table: pl.DataFrame, run: Run, chosen: Callable[[str], pl.DataFrame]
) -> pl.DataFrame:
    """Of rows that sum up many visits or trips, keep those that sum up a chosen one, unchanged.

    Shared destinations name no subject, yet one person's file must not hold the others' homes.
    """
    has, outputs = set(table.columns), outputs_of(run)
    if "start" in has or "time" in has or ("subject" in has and not table["subject"].has_nulls()):
        return table
    if "cluster" in has and "destinations" in outputs:
        return _clusters_of(table, chosen("destinations"))
    for source, shared in _SUMMED_UP:
        if has.issuperset(shared) and source in outputs:
            return table.join(chosen(source), shared, "semi", maintain_order="left")
    return table


def _clusters_of(levels: pl.DataFrame, destinations: pl.DataFrame) -> pl.DataFrame:
    ids, found = destinations["destination"], [levels.clear()]
    for level in levels.sort("scale_m", maintain_order=True).partition_by("scale_m"):
        found.append(level.filter(pl.col("cluster").is_in(ids.implode())))
        ids = found[-1]["parent"]
    return pl.concat(found)


def subject_names(project: Project) -> dict[str, str]:
    """By id, in the order of the names."""
    named = sorted(project.subjects.values_list("name", "pk"))
    return {str(pk): name for name, pk in named}


def with_names(table: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """Put subjects' names in place of their ids."""
    if "subject" not in table.columns:
        return table
    return table.with_columns(
        pl.col("subject")
        .cast(pl.String)
        .replace_strict(names, default=None, return_dtype=pl.String)
    )


def in_order_of(subjects: Iterable[str], table: pl.DataFrame) -> pl.DataFrame:
    """Each subject's rows together, by their `start` if they have one. Others keep their order."""
    starts = {"start"}.intersection(table.columns)
    if "subject" not in table.columns or (table["subject"].has_nulls() and not starts):
        return table
    ranks = {subject: rank for rank, subject in enumerate(subjects)}
    rank = (
        pl.col("subject").cast(pl.String).replace_strict(ranks, default=None, return_dtype=pl.Int32)
    )
    return table.sort(rank, *starts, maintain_order=True)


def resolved_params(run: Run) -> dict[str, pl.DataFrame]:
    """By analysis: the parameters that were chosen from the data, for each subject."""
    rows: defaultdict[str, list[Any]] = defaultdict(list)
    for analysis, resolved in run.parts.exclude(resolved=[]).values_list("analysis", "resolved"):
        rows[analysis] += resolved
    return {name: pl.DataFrame(chosen, infer_schema_length=None) for name, chosen in rows.items()}
