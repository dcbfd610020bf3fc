"""A run's whole outputs, kept for the next request: as files for every process, and in memory."""

from collections.abc import Callable, Collection
from functools import partial
from threading import Lock
from typing import ParamSpec
from uuid import UUID

import polars as pl
from cachetools import LRUCache, cached
from cachetools.keys import hashkey
from django.http import Http404

from apps.projects.cache import alone, locked
from apps.runs.models import Run
from apps.runs.results import concerning, in_order_of, read_output, require_results

MEMORY_BYTES = 500_000_000

P = ParamSpec("P")
_memory: LRUCache[object, pl.DataFrame] = LRUCache(MEMORY_BYTES, pl.DataFrame.estimated_size)
_lock = Lock()


def in_memory(function: Callable[P, pl.DataFrame]) -> Callable[P, pl.DataFrame]:
    """Remember a function's tables. All such functions share one allowance of memory."""
    return cached(_memory, partial(hashkey, function), _lock)(function)


def table_of(run: Run, name: str) -> pl.DataFrame:
    """It may be an internal output. Subjects are ids, in the order that their names once had."""
    require_results(run)
    return _remembered(run, name)


def rows_for_client(
    run: Run, name: str, names: dict[str, str], subjects: Collection[UUID] | None
) -> pl.DataFrame:
    """An output, or what of it concerns some subjects, in the order of their present names."""
    require_results(run)
    if subjects is not None and (plan := run.plan).provider(name) in plan.per_subject:
        return read_output(run, name, subjects)  # Their own parts are less to read than the whole.
    table = _ordered(run, name, tuple(names))
    return table if subjects is None else concerning(subjects, table, run)


def filed(run: Run, name: str) -> pl.DataFrame:
    """As `table_of`, for a process that will not ask again."""
    if name not in run.plan.outputs:  # before it becomes the name of a file
        raise Http404(f"This run has no output called {name}.")
    file = f"{run.pk}.{name}.ipc"
    with alone(run.project_id, f"output.{name}"):
        with locked(run.project_id, "results") as folder:
            if (folder / file).exists():
                return pl.read_ipc(folder / file).rechunk()
        # Outside the folder's lock, so that a large output holds up no other.
        table = read_output(run, name).rechunk()
        with locked(run.project_id, "results") as folder:
            runs = Run.objects.done().filter(project=run.project_id, expired=False)
            kept = set(map(str, runs.values_list("pk", flat=True)))
            # A worker on another host cannot remove the files of the runs that it deletes.
            for old in folder.iterdir():
                if old.name.partition(".")[0] not in kept:
                    old.unlink()
            if str(run.pk) not in kept:
                raise Http404("This run's results have just been removed.")
            table.write_ipc(draft := (folder / file).with_suffix(".draft"))
            draft.replace(folder / file)
    return table


_remembered = in_memory(filed)


@in_memory
def _ordered(run: Run, name: str, subjects: tuple[str, ...]) -> pl.DataFrame:
    return in_order_of(subjects, filed(run, name))
