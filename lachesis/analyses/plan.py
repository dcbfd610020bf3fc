"""Turns a request for analyses into the steps that they need, each with checked parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import polars as pl
from pydantic import ValidationError

from lachesis.analyses import registry
from lachesis.analyses.declaration import MODEL, RECORDED, Analysis, Output, P, Params, Scope
from lachesis.analyses.inputs import INPUTS
from lachesis.errors import InputError, ParamError
from lachesis.learning.files import maker_of
from lachesis.progress import Progress, portion

# A step that trains takes about this many times as long as another.
TRAINING_WEIGHT = 10


@dataclass(frozen=True)
class Step:
    analysis: Analysis[Any]
    params: Params

    @property
    def name(self) -> str:
        return self.analysis.name

    @property
    def takes(self) -> list[str]:
        return self.analysis.taken(self.params)


@dataclass(frozen=True)
class Plan:
    """Steps in an order in which they can run."""

    steps: tuple[Step, ...]

    @classmethod
    def build(
        cls,
        targets: Sequence[str],
        params: Mapping[str, Any] | None = None,
        defaults: Mapping[str, Any] | None = None,
    ) -> Self:
        """Plan the targets and their prerequisites.

        A key of `params` goes to every step that has such a parameter, or to one if it is written
        `analysis.parameter`. A key that names a table chooses its source, as in `stays=smot`.
        `defaults` are the same, except that they yield to `params` and need not be used.
        """
        params, defaults = params or {}, defaults or {}
        needed = _with_prerequisites(
            [registry.get(name) for name in targets], {**defaults, **params}
        )
        known = {
            table for each in needed for table in each.takes if len(registry.providers(table)) > 1
        }
        known.update(name for each in needed for name in each.params.model_fields)
        qualified = {f"{each.name}.{name}" for each in needed for name in each.params.model_fields}
        if unknown := [key for key in params if key not in known and key not in qualified]:
            choices = ", ".join(sorted(known))
            raise ParamError(dict.fromkeys(unknown, f"No such parameter. Choose from: {choices}."))
        steps: list[Step] = []
        for each in reversed(needed):
            step = _step(each, _addressed_to(each, defaults) | _addressed_to(each, params))
            # These parameters may have no use for a prerequisite.
            wanted = {name for later in steps for name in later.takes}
            if each.name in targets or any(out.name in wanted for out in each.gives):
                steps.insert(0, step)
        return cls(tuple(steps))

    @classmethod
    def from_json(cls, steps: Sequence[Mapping[str, Any]]) -> Self:
        return cls(tuple(_step(registry.get(step["analysis"]), step["params"]) for step in steps))

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"analysis": step.name, "params": step.params.model_dump(mode="json")}
            for step in self.steps
        ]

    @property
    def outputs(self) -> dict[str, Output]:
        return {out.name: out for step in self.steps for out in step.analysis.gives}

    def provider(self, table: str) -> Step | None:
        """The step that gives a table, or None for one that comes from outside."""
        for step in self.steps:
            if any(out.name == table for out in step.analysis.gives):
                return step
        return None

    def reuser_of(self, model: pl.DataFrame) -> Step | None:
        """The step that applies a model, if the table holds one."""
        if (maker := maker_of(model)) is None:
            return None
        for step in self.steps:
            if step.name == maker and MODEL in step.takes:
                return step
        raise InputError(f"This is a model for {maker}, which is no step of this analysis.")

    def shares_of(self, progress: Progress) -> tuple[Progress, dict[str, Progress]]:
        """Reporters for the subjects' own steps together, and for each project-wide step."""
        weights = {
            step.name: TRAINING_WEIGHT if step.analysis.trains(step.params) else 1
            for step in self.project_wide
        }
        done = len(self.per_subject)
        total = done + sum(weights.values())
        own, later = portion(progress, 0, done / total), {}
        for name, weight in weights.items():
            later[name] = portion(progress, done / total, (done + weight) / total)
            done += weight
        return own, later

    def params_of(self, kind: type[P]) -> P:
        """The parameters of the step that has this kind of them, or else their defaults."""
        return next((step.params for step in self.steps if isinstance(step.params, kind)), kind())

    @property
    def per_subject(self) -> list[Step]:
        """The steps that need nothing from other subjects, even by way of a prerequisite."""
        own_tables = {RECORDED, *INPUTS}
        steps = []
        for step in self.steps:
            if step.analysis.scope is Scope.SUBJECT and own_tables.issuperset(step.takes):
                steps.append(step)
                own_tables.update(out.name for out in step.analysis.gives)
        return steps

    @property
    def project_wide(self) -> list[Step]:
        per_subject = {step.name for step in self.per_subject}
        return [step for step in self.steps if step.name not in per_subject]


def _with_prerequisites(
    targets: Sequence[Analysis[Any]], choices: Mapping[str, Any]
) -> list[Analysis[Any]]:
    sources: dict[str, Analysis[Any]] = {}
    for target in targets:
        for out in target.gives:
            if (rival := sources.setdefault(out.name, target)) is not target:
                raise InputError(f"{rival.name} and {target.name} both give {out.name}. Run one.")
    ordered: dict[str, Analysis[Any]] = {}

    def add(analysis: Analysis[Any]) -> None:
        for table in analysis.takes:
            if table != RECORDED and table not in INPUTS:
                add(sources.get(table) or _chosen_provider(table, choices.get(table)))
        ordered.setdefault(analysis.name, analysis)

    for target in targets:
        add(target)
    return list(ordered.values())


def _chosen_provider(table: str, choice: Any) -> Analysis[Any]:
    providers = registry.providers(table)
    for provider in providers:
        if choice in (None, provider.name):
            return provider
    raise ParamError({table: f"Choose from: {', '.join(each.name for each in providers)}."})


def _addressed_to(analysis: Analysis[Any], values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: values[key]
        for name in analysis.params.model_fields
        for key in (name, f"{analysis.name}.{name}")
        if key in values
    }


def _step(analysis: Analysis[Any], values: Mapping[str, Any]) -> Step:
    try:
        return Step(analysis, analysis.params.model_validate(values))
    except ValidationError as invalid:
        raise ParamError.explaining(invalid, analysis.name) from None
