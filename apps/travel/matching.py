"""Which labels apply to nothing. They are listed, and never dropped."""

import polars as pl
from django.db.models import F, Q

from apps.pois.history import live
from apps.pois.models import Label
from apps.projects.models import Project
from apps.runs.history import latest_of
from apps.runs.results import table_of
from apps.travel.tables import oldest_first
from lachesis.labels import LABELS, NOTHING, label_of

# For each kind: the analysis and the output that its labels apply to, and what a row of that is.
APPLY_TO = {
    Label.Kind.MODE: ("modes", "legs", "leg"),
    Label.Kind.EVENT: ("driving", "events", "event"),
    Label.Kind.ROLE: ("driver", "roles", "car trip"),
}
_UNRECORDED = (
    Q(subject__first=None) | Q(end__lt=F("subject__first")) | Q(time__gt=F("subject__last"))
)


def problems_of_labels(project: Project) -> dict[int, str]:
    """Why labels apply to nothing, by their primary keys."""
    problems = {}
    for kind, (analysis, output, noun) in APPLY_TO.items():
        why = f"No {noun} lies mostly inside it, or a later label overrules it."
        problems |= dict.fromkeys(_unused(project, kind, analysis, output), why)
    unrecorded = live(Label, project).filter(_UNRECORDED).values_list("pk", flat=True)
    return problems | dict.fromkeys(unrecorded, "Nothing was recorded of this subject then.")


def _unused(project: Project, kind: str, analysis: str, output: str) -> list[int]:
    """Of the labels that the latest results have seen, those that no row of them takes."""
    if (run := latest_of(project, analysis)) is None:
        return []
    seen = oldest_first(project, kind).filter(added__created__lte=run.created)
    rows = seen.values_list("pk", "subject_id", "time", "end", "value")
    if not rows:
        return []
    labels = pl.DataFrame(
        [(pk, str(subject), *rest) for pk, subject, *rest in rows],
        {"pk": pl.Int64(), **LABELS},
        orient="row",
    )
    is_used = pl.int_range(pl.len()).is_in(label_of(table_of(run, output), labels).implode())
    # One that says that nothing happened is there to leave no row.
    return labels.filter(~is_used, pl.col("value") != NOTHING)["pk"].to_list()
