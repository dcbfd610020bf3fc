"""Works out which parts a run is made of, and computes and stores them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import polars as pl

from apps.runs.inputs import RECORDINGS, Inputs, digest
from apps.runs.models import Part, Run
from apps.runs.reusing import model_to_reuse
from apps.runs.storage import load_output, save_output
from apps.sensors.store import within_memory
from apps.tracks.models import Subject
from lachesis.analyses.declaration import MODEL, RESOLVED, Scope, Tables
from lachesis.analyses.inputs import rows_about
from lachesis.analyses.plan import Plan, Step
from lachesis.loading import takes_sensors


class Parts:
    """A subject is named by its id, as text. None stands for the whole project."""

    def __init__(self, run: Run, plan: Plan, subjects: Sequence[Subject]) -> None:
        self.run, self.plan = run, plan
        model = model_to_reuse(run, plan) if plan.project_wide else None
        self.inputs = Inputs(run.project, {} if model is None else {MODEL: model})
        self.revisions = {str(subject.pk): subject.revision for subject in subjects}
        # Simulated subjects never shape real subjects' results.
        self.pooled = [str(each.pk) for each in subjects if not each.simulated] or [*self.revisions]
        self._entered = cache(self._digests)
        self.keys: dict[tuple[str, str | None], str] = {}
        for step in plan.per_subject:
            self._name(step, {subject: [subject] for subject in self.revisions})
        for step in plan.project_wide:
            self._name(step, {None: self.pooled})
        self.look_again()

    def look_again(self) -> None:
        """Learn which parts exist by now."""
        parts = self.run.project.parts.filter(analysis__in=[step.name for step in self.plan.steps])
        self.ids: dict[str, int] = dict(parts.values_list("key", "pk"))

    def missing(self, step: Step, subject: str | None = None) -> bool:
        return self.keys[step.name, subject] not in self.ids

    def behind(self, subjects: Iterable[str]) -> list[str]:
        """Those that lack a part of their own."""
        steps = self.plan.per_subject
        return [each for each in subjects if any(self.missing(step, each) for step in steps)]

    def present(self) -> list[int]:
        return [self.ids[key] for key in self.keys.values() if key in self.ids]

    def batches(self, subjects: Sequence[str]) -> list[list[str]]:
        """Groups of subjects whose fixes and samples fit in memory."""
        batches = [list(map(str, batch)) for batch in self.inputs.store.batches(subjects)]
        if takes_sensors(self.plan):
            return list(within_memory(self.run.project, batches))
        return batches

    def complete(self, subjects: Sequence[str]) -> None:
        """Compute and store the subjects' own parts."""
        tables: dict[str, pl.DataFrame] = {}
        for step in self.plan.per_subject:
            if missing := [each for each in subjects if self.missing(step, each)]:
                self.save(step, missing, self.compute(step, subjects, tables))

    def compute(
        self, step: Step, subjects: Sequence[str], tables: dict[str, pl.DataFrame]
    ) -> Tables:
        """Run a step. `tables` keeps all that it took and gave."""
        self.gather(step, subjects, tables)
        gave = step.analysis.run(step.params, tables)
        tables.update(gave)
        return gave

    def compute_pooled(self, step: Step, tables: dict[str, pl.DataFrame]) -> Tables:
        """Run a project-wide step. One that treats each subject alone takes a batch at a time."""
        batches = self.batches(self.pooled) if step.analysis.scope is Scope.SUBJECT else []
        if len(batches) < 2:
            return self.compute(step, self.pooled, tables)
        own = {*RECORDINGS, *Plan(tuple(self.plan.per_subject)).outputs}
        shared = [name for name in step.takes if name not in own]
        self.gather(step, self.pooled, tables, shared)
        pieces = []
        for batch in batches:
            theirs = {name: rows_about(pl.Series(batch), tables[name]) for name in shared}
            pieces.append(self.compute(step, batch, theirs))
        gave = {name: pl.concat(piece[name] for piece in pieces) for name in pieces[0]}
        tables.update(gave)
        return gave

    def gather(
        self,
        step: Step,
        subjects: Sequence[str],
        tables: dict[str, pl.DataFrame],
        only: Sequence[str] | None = None,
    ) -> None:
        """Fetch or recompute whatever a step takes and `tables` lacks."""
        for name in step.takes if only is None else only:
            if name in tables:
                continue
            if (provider := self.plan.provider(name)) is None:
                # A project-wide step may have to list the labels that match nothing.
                whole = (step.name, None) in self.keys and name not in RECORDINGS
                tables[name] = self.inputs.read(name, None if whole else subjects)
            elif (output := self.plan.outputs[name]).stored:
                keys = self._keys_of(provider, subjects)
                tables[name] = load_output(output, [self.ids[key] for key in keys])
            else:
                self.compute(provider, subjects, tables)

    def save(self, step: Step, subjects: Sequence[str | None], gave: Tables) -> None:
        resolved: dict[str | None, list[dict[str, Any]]] = {subject: [] for subject in subjects}
        for row in gave[RESOLVED].iter_rows(named=True) if RESOLVED in gave else []:
            resolved.get(None if None in resolved else row["subject"], []).append(row)
        parts = Part.objects.bulk_create(
            Part(
                project=self.run.project,
                key=self.keys[step.name, subject],
                analysis=step.name,
                subject_id=subject,
                resolved=rows,
            )
            for subject, rows in resolved.items()
        )
        self.ids.update({part.key: part.pk for part in parts})
        by_subject = dict(zip(subjects, (part.pk for part in parts), strict=True))
        for output in step.analysis.gives:
            if output.stored:
                save_output(output, gave[output.name], by_subject)

    def _keys_of(self, step: Step, subjects: Iterable[str]) -> list[str]:
        if (step.name, None) in self.keys:
            return [self.keys[step.name, None]]
        return [self.keys[step.name, subject] for subject in subjects]

    def _name(self, step: Step, groups: dict[str | None, list[str]]) -> None:
        """Give keys to a step's parts. Parameters left open follow from their inputs."""
        recipe = [step.name, step.analysis.version, step.params.model_dump(mode="json")]
        providers = {name: self.plan.provider(name) for name in step.takes}
        for owner, subjects in groups.items():
            sources = []
            for name, provider in providers.items():
                if provider:
                    sources += self._keys_of(provider, subjects)
                elif name in RECORDINGS:
                    sources += [f"{each} {self.revisions[each]}" for each in subjects]
                else:
                    digests = self._entered(name)
                    sources.append(f"{name} {digests.get(owner, digests.get('', ''))}")
            content = json.dumps([recipe, sorted(sources), sorted(subjects)], sort_keys=True)
            self.keys[step.name, owner] = hashlib.sha256(content.encode()).hexdigest()

    def _digests(self, name: str) -> dict[str | None, str]:
        """Of an entered table: the whole, each subject's rows, and under "" any other subject's."""
        table = self.inputs.read(name)
        if "subject" not in table.columns:
            return dict.fromkeys([None, ""], digest(table))
        own = table.partition_by("subject", as_dict=True)
        return {None: digest(table), **{str(key): digest(rows) for (key,), rows in own.items()}}
