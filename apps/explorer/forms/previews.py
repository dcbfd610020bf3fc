"""What an analysis would give for one subject, computed on the spot and not stored."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from apps.explorer.caching.tables import is_drawn
from apps.runs.forms import controls
from apps.runs.inputs import Inputs
from apps.tracks.models import Subject
from lachesis.analyses.declaration import Output, Tables
from lachesis.analyses.engine import run_steps
from lachesis.analyses.plan import ParamError, Plan, Step
from lachesis.errors import InputError


def previewed_output(plan: Plan) -> Output | None:
    """The last step's first layer, if that step looks at one subject at a time."""
    step = plan.steps[-1]
    drawn = (
        out for out in step.analysis.gives if out.stored and not out.internal and is_drawn(out)
    )
    return None if plan.project_wide else next(drawn, None)


class Preview:
    def __init__(self, subject: Subject, plan: Plan) -> None:
        if (output := previewed_output(plan)) is None:
            raise InputError("This analysis cannot be previewed on one subject.")
        self.output, self.step = output, plan.steps[-1]
        earlier, takes = _Steps(plan.steps[:-1]), self.step.analysis.takes
        self.inputs = _inputs(subject, subject.project.revision, earlier, takes)

    def compute(self, changes: Mapping[str, Any] | None = None) -> Tables:
        params = self.step.params.model_dump(mode="json") | dict(changes or {})
        [step] = Plan.from_json([{"analysis": self.step.name, "params": params}]).steps
        return step.analysis.run(step.params, self.inputs)

    def sweep(self, parameter: str) -> list[dict[str, Any]]:
        """The size of the result at each round value of one parameter."""
        ladders = {control.name: control.ladder for control in controls(self.step.analysis)}
        points = []
        for value in ladders.get(parameter, []):
            try:
                table = self.compute({parameter: value})[self.output.name]
            except ParamError:  # The value does not go with the other parameters.
                continue
            points.append({"value": value, **size_of(table)})
        return points


def size_of(table: pl.DataFrame) -> dict[str, Any]:
    total_s = table["duration_s"].fill_nan(None).sum() if "duration_s" in table.columns else None
    return {"rows": table.height, "total_s": total_s}


class _Steps(tuple[Step, ...]):
    """Steps that can be a cache's key."""

    def __hash__(self) -> int:
        return hash(tuple(step.name for step in self))


# Kept while someone drags a slider, so that only the last step is computed again.
@lru_cache(maxsize=2)
def _inputs(subject: Subject, _revision: int, steps: _Steps, also: tuple[str, ...]) -> Tables:
    names = [*also, *(name for step in steps for name in step.takes)]
    tables = Inputs(subject.project).among(names, [subject.pk])
    for gave in run_steps(steps, tables).values():
        tables |= gave
    return tables
