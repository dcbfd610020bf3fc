"""Runs a plan on tables in memory."""

from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from lachesis.analyses.batches import Batches
from lachesis.analyses.declaration import MODEL, RESOLVED, Scope, Tables
from lachesis.analyses.inputs import INPUTS
from lachesis.analyses.methods import methods_paragraph
from lachesis.analyses.plan import Plan, Step
from lachesis.learning.supervision import Supervisor, supervised
from lachesis.progress import Progress, silent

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
    """Run a plan on arranged tracks. Fixes with no subject take no part."""
    entered = {name: each.columns.to_frame() for name, each in INPUTS.items()} | dict(inputs or {})
    plan.reuser_of(entered[MODEL])
    if tracks["subject"].has_nulls():
        tracks = tracks.drop_nulls("subject")
    last = plan.steps[-1].analysis.gives
    wanted = [
        name
        for name, out in plan.outputs.items()
        if out in last or (out.stored and not out.internal)
    ]
    own, later = plan.shares_of(progress)
    stages = [(plan.per_subject, own), *(([step], later[step.name]) for step in plan.project_wide)]
    batches = Batches(tracks, entered)
    resolved: dict[str, pl.DataFrame] = {}
    for number, (steps, report) in enumerate(stages, 1):
        to_come = (step for after, _ in stages[number:] for step in after)
        kept = set(wanted).union(*(step.takes for step in to_come))
        resolved |= _run_stage(steps, batches, kept, report)
        batches.keep_only(kept)
    progress(1.0, "Analysed")
    return Result(plan, batches.whole(wanted), resolved)


def _run_stage(
    steps: Sequence[Step], batches: Batches, kept: set[str], progress: Progress
) -> dict[str, pl.DataFrame]:
    """Add to the batches what the steps give, and return the parameters that they chose."""
    takes = {name for step in steps for name in step.takes}

    def run(tables: Tables) -> tuple[Tables, Tables]:
        computed = run_steps(steps, tables)
        gave = {name: each[name] for each in computed.values() for name in each if name in kept}
        return gave, {step: each[RESOLVED] for step, each in computed.items() if RESOLVED in each}

    if any(step.analysis.scope is Scope.PROJECT for step in steps):
        with supervised(Supervisor(progress)):
            gave, resolved = run(batches.whole(takes))
        batches.shared |= gave
        return dict(resolved)
    choices = []
    for own, (gave, chosen) in zip(batches.own, batches.map(run, takes), strict=True):
        own |= gave
        choices.append(chosen)
        progress(len(choices) / len(batches.own), "Analysing tracks")
    return {step: pl.concat(each[step] for each in choices) for step in choices[0]}
