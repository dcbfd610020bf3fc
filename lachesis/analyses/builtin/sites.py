"""Sites: destinations ranked for the review queue and the field team."""

from pydantic import Field

from lachesis.activities.tables import ENCOUNTERS, SITE_USERS, SITES
from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables


class SiteParams(Params):
    unchecked_only: bool = Field(
        False,
        title="Only sites that nobody has checked",
        description="For the list that a field team takes along.",
    )


def compute(params: SiteParams, tables: Tables) -> Tables:
    from lachesis.activities.sites import find_sites

    found = find_sites(**tables)
    if params.unchecked_only:
        found["sites"] = found["sites"].filter(checked=False)
    return found


FIND_SITES = Analysis(
    name="sites",
    question="Which sites are worth a visit, and who met there?",
    method="Destinations were ranked by the time spent at them, and two subjects were taken to "
    "have met where their visits to one destination overlapped in time.",
    version=2,
    params=SiteParams,
    scope=Scope.PROJECT,
    takes=("destinations", "visits", "pois", "categories", "checks"),
    gives=(
        Output("sites", "Sites", Kind.POINTS, SITES),
        Output("site_users", "Who uses each site", Kind.TABLE, SITE_USERS),
        Output("encounters", "Encounters", Kind.TABLE, ENCOUNTERS),
    ),
    compute=compute,
)
