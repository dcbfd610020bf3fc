"""Stores a table of labels as one step of history."""

from apps.pois import history
from apps.pois.checks import add_checks, interval_of
from apps.pois.importing.jobs import finish, opened
from apps.pois.models import Label
from apps.travel.models import LabelImport
from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.progress import Progress

MOST_ROWS = 200_000


def import_labels(job: LabelImport, progress: Progress) -> None:
    """A row that differs from a label of the same kind and interval corrects it."""
    progress(0.05, "Reading the file")
    kind = job.label_kind
    with opened(job) as source:
        [table] = entered({f"{kind}_labels": source}, job.answers).values()
    if table.height > MOST_ROWS:
        raise InputError(f"{job.title} has more than {MOST_ROWS:,} labels. Send it in parts.")
    subjects = dict(job.project.subjects.values_list("name", "pk"))
    subjects = {name.casefold(): pk for name, pk in subjects.items()} | subjects
    labels = {}
    for name, start, end, value in table.iter_rows():
        if not (subject := subjects.get(name) or subjects.get(name.casefold())):
            raise InputError(f"No subject is called {name[:40]!r}. Add its track first.")
        label = Label(subject_id=subject, kind=kind, time=start, end=end, value=value)
        labels[interval_of(label)] = label
    with history.changing(job.project, job.author, Label) as change:
        known = {interval_of(old): old.value for old in history.live(Label, job.project)}
        fresh = (label for key, label in labels.items() if known.get(key) != label.value)
        replaced = add_checks(change, fresh)
        change.summary = f"Imported {Label.counted(change.count)} from {job.title}"
    finish(job, change, table.height, {"kept": table.height, "replaced": len(replaced)})
