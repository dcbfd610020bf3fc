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


def add_checks(change: Change, checks: Iterable[Check]) -> list[Check]:
    """Store checks in place of any of the same subject, kind and interval, and return those."""
    checks = list(checks)
    intervals = set(map(interval_of, checks))
    live = history.live(change.model, change.project)
    theirs = live.filter(subject__in={check.subject_id for check in checks})
    replaced = [old for old in theirs if interval_of(old) in intervals]
    history.remove(change, live.filter(pk__in=[old.pk for old in replaced]))
    ids = {interval_of(old): old.id for old in replaced}
    for check in checks:
        check.id = ids.pop(interval_of(check), check.id)
        check.project, check.added, check.version = change.project, change, change
    change.count = len(Check.objects.bulk_create(checks, batch_size=5_000))
    return replaced


def interval_of(check: Check) -> tuple[Any, ...]:
    return check.subject_id, check.kind, check.time, check.end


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
