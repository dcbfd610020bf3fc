"""Runs a plan on tables in memory."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import polars as pl

from lachesis.analyses.declaration import MODEL, RECORDED, RESOLVED, Tables
from lachesis.analyses.inputs import INPUTS, rows_about
from lachesis.analyses.methods import methods_paragraph
from lachesis.analyses.plan import Plan, Step
from lachesis.learning.supervision import Supervisor, supervised
from lachesis.progress import Progress, silent
from lachesis.tables.sensors import SENSORS
from lachesis.tables.tracks import bounds

# Fewer rows than this are not worth a thread; more make progress coarse and temporaries large.
MIN_BATCH_ROWS = 50_000
MAX_BATCH_ROWS = 1_000_000

# What each step gave, by the step's name.
Computed = dict[str, dict[str, pl.DataFrame]]


class Result(dict[str, pl.DataFrame]):
    """Output tables by name, with what is needed to report how they were made."""

    def __init__(self, plan: Plan, tables: Tables, resolved: Mapping[str, pl.DataFrame]) -> None:
        super().__init__(tables)
        self.plan = plan
        # By analysis: the parameters that were chosen from the data, for each subject.
        self.resolved = dict(resolved)

    @property
    def methods(self) -> str:
        """A paragraph that names each method and its settings."""
        return methods_paragraph(self.plan, self.resolved)


def run_steps(steps: Iterable[Step], tables: Tables) -> Computed:
    """Run steps in order, each on the given tables and on what the earlier ones gave."""
    available = dict(tables)
    computed: Computed = {}
    for step in steps:
        computed[step.name] = step.analysis.run(step.params, available)
        available |= computed[step.name]
    return computed


def run_plan(
    plan: Plan, tracks: pl.DataFrame, inputs: Tables | None = None, progress: Progress = silent
) -> Result:
    """Run a plan on arranged tracks. Batches of whole subjects run side by side on threads.

    Fixes with no subject take no part.
    """
    entered = {name: each.columns.to_frame() for name, each in INPUTS.items()} | dict(inputs or {})
    plan.reuser_of(entered[MODEL])
    if tracks["subject"].has_nulls():
        tracks = tracks.drop_nulls("subject")
    steps, later_steps = plan.per_subject, plan.project_wide
    wanted = {name for name, out in plan.outputs.items() if out.stored and not out.internal}
    wanted.update(out.name for out in plan.steps[-1].analysis.gives)
    kept = wanted.union([RESOLVED], *(step.takes for step in later_steps))

    def run_batch(batch: Tables) -> Computed:
        return {
            step: {name: table for name, table in gave.items() if name in kept}
            for step, gave in run_steps(steps, batch).items()
        }

    batches = _batches(tracks, entered)
    own, later = plan.shares_of(progress)
    pieces: list[Computed] = []
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        for piece in (pool.map if len(batches) > 1 else map)(run_batch, batches):
            pieces.append(piece)
            own(len(pieces) / len(batches), "Analysing tracks")

    computed = _joined(pieces)
    for step in later_steps:
        with supervised(Supervisor(later[step.name])):
            computed |= run_steps([step], entered | {RECORDED: tracks} | _by_table(computed))
    progress(1.0, "Analysed")
    return Result(
        plan,
        {name: table for name, table in _by_table(computed).items() if name in wanted},
        {step: gave[RESOLVED] for step, gave in computed.items() if RESOLVED in gave},
    )


def _batches(tracks: pl.DataFrame, entered: dict[str, pl.DataFrame]) -> list[Tables]:
    """The tables of each group of subjects. Those with sensors but no fixes come last."""
    if len(pieces := _whole_tracks(tracks)) == 1:
        return [entered | {RECORDED: tracks}]
    groups = [piece["subject"].unique() for piece in pieces]
    sensed = entered[SENSORS]["subject"].unique()
    groups[-1].append(sensed.filter(~sensed.is_in(pl.concat(groups).implode())))
    return [
        {name: rows_about(group, table) for name, table in entered.items()} | {RECORDED: piece}
        for group, piece in zip(groups, pieces, strict=True)
    ]


def _whole_tracks(tracks: pl.DataFrame) -> list[pl.DataFrame]:
    even_share = -(-tracks.height // (2 * pl.thread_pool_size()))
    size = min(max(even_share, MIN_BATCH_ROWS), MAX_BATCH_ROWS)
    if tracks.height < 2 * size:
        return [tracks]
    starts = bounds(tracks)
    cuts = starts[np.searchsorted(starts, [*range(0, tracks.height, size), tracks.height])]
    return [tracks[start:end] for start, end in pairwise(cuts.tolist()) if start < end]


def _joined(pieces: Sequence[Computed]) -> Computed:
    if len(pieces) == 1:
        return pieces[0]
    return {
        step: {name: pl.concat(piece[step][name] for piece in pieces) for name in gave}
        for step, gave in pieces[0].items()
    }


def _by_table(computed: Computed) -> dict[str, pl.DataFrame]:
    return {name: table for gave in computed.values() for name, table in gave.items()}
