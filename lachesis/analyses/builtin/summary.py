"""The table of subjects, in two steps, so that the one that pools them needs no fixes."""

from pydantic import Field

from lachesis.analyses.builtin.destinations import Zone
from lachesis.analyses.declaration import RESOLVED, Analysis, Kind, Output, Params, Scope, Tables
from lachesis.places import tables as columns


class CoverageParams(Params):
    timezone: Zone | None = Field(
        None,
        title="Time zone",
        description="The clock by which days are counted, such as Europe/Rome or +02:00. Left "
        "empty, each subject keeps the time of where it mostly is.",
    )


class SummaryParams(Params):
    """The summary has no parameters of its own."""


def compute_coverage(params: CoverageParams, tables: Tables) -> Tables:
    from lachesis.places.summary import coverage

    found = coverage(tables["fixes"], params.timezone)
    chosen = {} if params.timezone else {RESOLVED: found.select("subject", "timezone")}
    return {"coverage": found, **chosen}


def compute_summary(_: SummaryParams, tables: Tables) -> Tables:
    from lachesis.places.summary import summarise

    return {"summary": summarise(tables["coverage"], tables["visits"], tables["trips"])}


COVERAGE = Analysis(
    name="coverage",
    question="On how many days were they tracked?",
    method="A day counted as tracked if it had a fix that passed cleaning.",
    version=1,
    params=CoverageParams,
    scope=Scope.SUBJECT,
    takes=("fixes",),
    gives=(Output("coverage", "Coverage", Kind.TABLE, columns.COVERAGE, internal=True),),
    compute=compute_coverage,
)

SUMMARY = Analysis(
    name="summary",
    question="How much does each of them move?",
    method="The radius of gyration (González et al. 2008) and the uncorrelated entropy of "
    "destinations (Song et al. 2010) were taken over each subject's stays, each counted once.",
    version=1,
    params=SummaryParams,
    scope=Scope.PROJECT,
    takes=("coverage", "visits", "trips"),
    gives=(Output("summary", "Summary by subject", Kind.TABLE, columns.SUMMARY),),
    compute=compute_summary,
)
