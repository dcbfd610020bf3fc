"""Which labels apply to nothing. They are listed, and never dropped."""

from django.db.models import F, Q

from apps.pois.history import live
from apps.pois.models import Label
from apps.projects.models import Project
from apps.runs.history import latest_of
from apps.runs.tables import table_of
from apps.travel.tables import oldest_first

_NOTHING_RECORDED = "Nothing was recorded of this subject then."
# For each kind, the analysis that lists the labels that it could not use, and why it could not.
_LISTED_BY = {
    Label.Kind.MODE: ("modes", _NOTHING_RECORDED),
    Label.Kind.ROLE: (
        "driver",
        "No car trip lies mostly inside it, or a later label overrules it.",
    ),
}
_UNRECORDED = (
    Q(subject__first=None) | Q(end__lt=F("subject__first")) | Q(time__gt=F("subject__last"))
)


def problems_of_labels(project: Project) -> dict[int, str]:
    """Why labels apply to nothing in the latest results, by their primary keys."""
    problems: dict[int, str] = {}
    for kind, (analysis, why) in _LISTED_BY.items():
        run = latest_of(project, analysis)
        if run and (unused := set(table_of(run, f"unmatched_{kind}_labels").rows())):
            rows = oldest_first(project, kind).values_list("pk", "subject", "time", "end", "value")
            problems |= {pk: why for pk, subject, *rest in rows if (str(subject), *rest) in unused}
    unrecorded = live(Label, project).filter(_UNRECORDED).values_list("pk", flat=True)
    return problems | dict.fromkeys(unrecorded, _NOTHING_RECORDED)
