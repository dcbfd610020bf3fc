"""Storing checks, and what the latest results made of them."""

from collections.abc import Iterable
from typing import Any

from apps.pois import history
from apps.pois.models import Change, Check
from apps.pois.results import run_with
from apps.projects.models import Project
from apps.runs.results import read_output
from lachesis.activities.learning import MIN_EXAMPLES
from lachesis.activities.tables import MODEL


def add_checks(change: Change, checks: Iterable[Check], *, overrule: bool = True) -> list[Check]:
    """Store checks, and return those stored. A subject has one of a kind for any one interval.

    With `overrule`, a check replaces the one that is there. Without, that one stays.
    """
    wanted = {_key(check): check for check in checks}
    live = history.live(Check, change.project)
    there = live.filter(subject__in={check.subject_id for check in wanted.values()})
    replaced = []
    for old in there:
        if _key(old) in wanted and overrule:
            wanted[_key(old)].id = old.id
            replaced.append(old.pk)
        else:
            wanted.pop(_key(old), None)
    history.remove(change, live.filter(pk__in=replaced))
    for check in wanted.values():
        check.project, check.added, check.version = change.project, change, change
    change.count = len(wanted)
    return Check.objects.bulk_create(wanted.values(), batch_size=5_000)


def problems_of_checks(project: Project) -> dict[tuple[Any, ...], str]:
    """Why checks apply to no stop in the latest results, by subject, time, end and value."""
    run = run_with(project, "unmatched_checks")
    rows = read_output(run, "unmatched_checks").rows() if run else []
    return {tuple(key): reason for *key, reason in rows}


def learned_model(project: Project) -> dict[str, Any]:
    if not (run := run_with(project, f"{MODEL}_model")):
        note = f"It takes {MIN_EXAMPLES} checks each of two activities, such as kill and no kill."
        return {"in_use": False, "note": note, "scores": []}
    card = read_output(run, f"{MODEL}_model").select("in_use", "note").row(0, named=True)
    return card | {"scores": read_output(run, f"{MODEL}_scorecard").to_dicts()}


def _key(check: Check) -> tuple[Any, ...]:
    return check.subject_id, check.kind, check.time, check.end
