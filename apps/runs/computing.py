"""The job of a run: work out which parts it is made of, and compute those that are missing."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from apps.places.inputs import entered_tables
from apps.runs.history import collect
from apps.runs.models import Part, Run
from apps.runs.starting import plan_for
from apps.runs.storage import load_output, save_output
from apps.tracks.models import Subject
from apps.tracks.store import FixStore
from lachesis.analyses.declaration import RECORDED, RESOLVED, Tables
from lachesis.analyses.engine import run_steps
from lachesis.analyses.plan import Plan, Step
from lachesis.errors import InputError
from lachesis.progress import Progress, portion


def compute_run(run: Run, progress: Progress) -> None:
    project = run.project
    subjects = list(project.subjects.tracked())
    if not subjects:
        raise InputError("This project has no fixes to analyse. Upload a track file first.")
    # Planned again, since an upload that was ahead in the queue may have settled the defaults.
    plan = plan_for(project, run.targets, run.params)
    parts = _Parts(run, plan)
    share = len(plan.per_subject) / len(plan.steps)
    parts.complete_for_each(subjects, portion(progress, 0, share))
    # Simulated subjects never shape real subjects' results.
    pooled = [subject for subject in subjects if not subject.simulated] or subjects
    parts.complete_for_all(pooled, portion(progress, share, 1))

    link = Run.parts.through
    link.objects.bulk_create(
        link(run_id=run.pk, part_id=parts.ids[key]) for key in parts.keys.values()
    )
    run.steps, run.revision = plan.to_json(), project.revision
    run.reused_parts = len(parts.keys) - parts.computed
    run.save(update_fields=["steps", "revision", "reused_parts"])
    collect(project)


class _Parts:
    def __init__(self, run: Run, plan: Plan) -> None:
        self.project, self.plan = run.project, plan
        self.store = FixStore(self.project)
        self.entered = entered_tables(self.project)
        self.digests = {name: _table_digest(table) for name, table in self.entered.items()}
        self.ids: dict[str, int] = dict(self.project.parts.values_list("key", "pk"))
        # The key of each part of this run, by step and subject. None is the whole project.
        self.keys: dict[tuple[str, str | None], str] = {}
        self.computed = 0

    def complete_for_each(self, subjects: Sequence[Subject], progress: Progress) -> None:
        steps = self.plan.per_subject
        for step in steps:
            recipe = self._recipe(step)
            for subject in subjects:
                self.keys[step.name, str(subject.pk)] = self._key(recipe, step, [subject])
        everyone = [str(subject.pk) for subject in subjects]
        behind = [each for each in everyone if any(self._missing(step, each) for step in steps)]

        done = 0
        for batch in self.store.batches(behind):
            progress(done / len(behind), f"Analysing {len(behind):,} of {len(subjects):,} subjects")
            tables = dict(self.entered)
            for step in steps:
                if missing := [each for each in batch if self._missing(step, each)]:
                    self._save(step, missing, self._compute(step, batch, tables))
            done += len(batch)

    def complete_for_all(self, subjects: Sequence[Subject], progress: Progress) -> None:
        steps, tables = self.plan.project_wide, dict(self.entered)
        everyone = [str(subject.pk) for subject in subjects]
        for number, step in enumerate(steps):
            self.keys[step.name, None] = self._key(self._recipe(step), step, subjects)
            if self._missing(step, None):
                progress(number / len(steps), step.analysis.question)
                self._save(step, [None], self._compute(step, everyone, tables))

    def _compute(
        self, step: Step, subjects: Sequence[Any], tables: dict[str, pl.DataFrame]
    ) -> Tables:
        """Run a step, first fetching or recomputing what it takes. `tables` keeps it all."""
        for name in step.takes:
            if name in tables:
                continue
            if (provider := self.plan.provider(name)) is None:
                tables[RECORDED] = self.store.read(subjects)
            elif (output := self.plan.outputs[name]).stored:
                keys = self._keys_of(provider, subjects)
                tables[name] = load_output(output, [self.ids[key] for key in keys])
            else:
                self._compute(provider, subjects, tables)
        gave = run_steps([step], tables)[step.name]
        tables.update(gave)
        return gave

    def _save(self, step: Step, subjects: Sequence[str | None], gave: Tables) -> None:
        resolved: dict[str | None, list[dict[str, Any]]] = {subject: [] for subject in subjects}
        for row in gave[RESOLVED].iter_rows(named=True) if RESOLVED in gave else []:
            resolved.get(None if None in resolved else row["subject"], []).append(row)
        parts = Part.objects.bulk_create(
            Part(
                project=self.project,
                key=self.keys[step.name, subject],
                analysis=step.name,
                subject_id=subject,
                resolved=rows,
            )
            for subject, rows in resolved.items()
        )
        self.ids.update({part.key: part.pk for part in parts})
        self.computed += len(parts)
        by_subject = dict(zip(subjects, (part.pk for part in parts), strict=True))
        for output in step.analysis.gives:
            if output.stored:
                save_output(output, gave[output.name], by_subject)

    def _missing(self, step: Step, subject: str | None) -> bool:
        return self.keys[step.name, subject] not in self.ids

    def _keys_of(self, step: Step, subjects: Iterable[Any]) -> list[str]:
        if (step.name, None) in self.keys:
            return [self.keys[step.name, None]]
        return [self.keys[step.name, str(subject)] for subject in subjects]

    def _recipe(self, step: Step) -> str:
        """What a step's parts have in common. Parameters left open follow from their inputs."""
        analysis = step.analysis
        entered = [self.digests[name] for name in step.takes if name in self.entered]
        return _digest(
            [analysis.name, analysis.version, step.params.model_dump(mode="json"), entered]
        )

    def _key(self, recipe: str, step: Step, subjects: Sequence[Subject]) -> str:
        sources = []
        for name in step.takes:
            if name == RECORDED:
                sources += [f"{subject.pk} {subject.revision}" for subject in subjects]
            elif provider := self.plan.provider(name):
                sources += self._keys_of(provider, (subject.pk for subject in subjects))
        return _digest([recipe, sorted(sources), sorted(subject.pk for subject in subjects)])


def _digest(content: Sequence[Any] | Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()


def _table_digest(table: pl.DataFrame) -> str:
    text = table.with_columns(pl.col(pl.Binary).bin.encode("hex")).write_csv()
    return hashlib.sha256(text.encode()).hexdigest()
