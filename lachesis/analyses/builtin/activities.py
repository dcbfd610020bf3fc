"""Activities, in two steps, so that only the first needs fixes, and only one subject's."""

from pydantic import Field

from lachesis.activities import tables as columns
from lachesis.analyses.declaration import Analysis, Kind, Output, Params, Scope, Tables
from lachesis.analyses.models import Model


class EpisodeParams(Params):
    spot_m: float = Field(
        50,
        ge=1,
        le=100_000,
        title="Radius of a spot",
        description="Fixes this close to a spot's centre are at it. It is a little more than GPS "
        "error, so that a carcass and the bed beside it are two spots.",
    )
    episode_gap_s: float = Field(
        2 * 86_400,
        ge=60,
        le=30 * 86_400,
        title="Longest absence from a spot",
        description="A return within this time belongs to the same episode.",
    )


class ActivityParams(Params):
    reach_m: float | None = Field(
        None,
        ge=1,
        le=100_000,
        title="Reach",
        description="POIs farther than this from a stop do not count. Left empty, it is 100 m "
        "beyond the stop's own radius, and 2 km at most.",
    )
    floor_m: float = Field(
        20,
        ge=0.1,
        le=100_000,
        title="Least distance",
        description="A nearer POI counts as this far away, since GPS cannot tell the difference.",
    )
    close_ratio: float = Field(
        0.5,
        gt=0,
        le=1,
        title="Close alternatives",
        description="Other activities are named if they score this fraction of the best one.",
    )


def compute_episodes(params: EpisodeParams, tables: Tables) -> Tables:
    from lachesis.activities.episodes import find_spells

    return {
        "spells": find_spells(tables["fixes"], tables["stays"], params.spot_m, params.episode_gap_s)
    }


def compute_activities(params: ActivityParams, tables: Tables) -> Tables:
    from lachesis.activities.labelling import find_activities

    taken = (tables[name] for name in FIND_ACTIVITIES.takes)
    return find_activities(*taken, **dict(params))


FIND_EPISODES = Analysis(
    name="episodes",
    question="Where did they keep coming back to?",
    method="Each subject's repeated fixes at one spot were grouped into episodes.",
    version=1,
    params=EpisodeParams,
    scope=Scope.SUBJECT,
    takes=("fixes", "stays"),
    gives=(Output("spells", "Spells", Kind.TABLE, columns.SPELLS, internal=True),),
    compute=compute_episodes,
)

FIND_ACTIVITIES: Analysis[ActivityParams] = Analysis(
    name="activities",
    question="What were they doing?",
    method="Activities were scored by the number of available points of interest in reach over the "
    "squared distance to the nearest (Sun 2016) and, given enough field checks, by a logistic "
    "regression on those scores and on each episode's duration, returns and time of day.",
    version=2,
    params=ActivityParams,
    scope=Scope.PROJECT,
    takes=("stays", "spells", "pois", "categories", "checks"),
    gives=(
        Output("activities", "Activities", Kind.POINTS, columns.ACTIVITIES),
        Output("scores", "Ranked activities", Kind.TABLE, columns.SCORES),
        Output("evidence", "POIs that counted", Kind.TABLE, columns.EVIDENCE),
        Output("budgets", "Activity budgets", Kind.TABLE, columns.BUDGETS),
        Output("sequences", "Sequences of activities", Kind.TABLE, columns.SEQUENCES),
        Output(
            "unmatched_checks", "Checks that match no stop", Kind.TABLE, columns.UNMATCHED_CHECKS
        ),
        *Model.outputs(columns.MODEL, columns.WEIGHTS),
    ),
    compute=compute_activities,
)
