"""A report on each subject's fixes."""

from lachesis.analyses.declaration import RECORDED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.cleaning.quality import COLUMNS, report_quality


class QualityParams(Params):
    """The report has no parameters of its own."""


def compute(params: QualityParams, tables: Tables) -> Tables:
    return {"quality": report_quality(tables[RECORDED], tables["flags"])}


QUALITY = Analysis(
    name="quality",
    question="How good are the tracks?",
    method="Fix success is the share of scheduled fixes that were obtained and passed cleaning, "
    "with each subject's schedule inferred from its median interval and its hours of operation.",
    version=1,
    params=QualityParams,
    scope=Scope.SUBJECT,
    takes=(RECORDED, "flags"),
    gives=(Output("quality", "Quality", Kind.TABLE, COLUMNS),),
    compute=compute,
)
