"""Puts together what a project's live fixes are judged by."""

from functools import lru_cache

import polars as pl
import shapely

from apps.alerts.models import Alert, Watch
from apps.forecast.store import forecaster_of
from apps.projects.models import Project
from apps.runs.history import latest_with_stops
from apps.runs.models import Run
from apps.runs.tables import table_of
from lachesis.alerts.judging import Judge
from lachesis.alerts.normal import Normal
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.tables import HALTS, AlertParams, Cause
from lachesis.errors import InputError


def judge_for(project: Project, watch: Watch, run: Run | None) -> Judge:
    """`run` is the look-ahead run whose model to use."""
    normal = live_normal(run)
    model = forecaster_of(run) if run and normal and watch.off_route else None
    return Judge(params_of(watch), _known_places(project, normal), model, normal)


def live_normal(run: Run | None) -> Normal | None:
    """Simulated subjects say nothing of what is ordinary for real ones."""
    is_real = run and run.project.subjects.filter(pk__in=run.subjects, simulated=False).exists()
    return normal_of(run) if run and is_real else None


def params_of(watch: Watch) -> AlertParams:
    return AlertParams(**{name: getattr(watch, name) for name in AlertParams.model_fields})


@lru_cache(maxsize=8)
def normal_of(run: Run) -> Normal | None:
    try:
        arrays = forecaster_of(run).alerts
    except InputError:  # Another version trained it. Stops and silences need no model.
        return None
    return Normal.from_arrays(arrays) if arrays else None


def _known_places(project: Project, normal: Normal | None) -> KnownPlaces:
    halts = normal.halts if normal else HALTS.to_frame()
    if (run := latest_with_stops(project)) and run.has_results:
        simulated = [str(each.pk) for each in project.subjects.filter(simulated=True)]
        stays = table_of(run, "stays").filter(~pl.col("subject").cast(pl.String).is_in(simulated))
        # The model holds the earlier ones, which must not count twice.
        later = stays.filter(pl.col("start") > halts["end"].max()) if halts.height else stays
        halts = pl.concat([halts, later.select(*HALTS)])
    dismissed = project.alerts.filter(state=Alert.State.DISMISSED).exclude(cause=Cause.OFF_ROUTE)
    shapes = [
        *shapely.from_wkb([bytes(each.geometry.wkb) for each in project.places.all()]),
        *(shapely.Point(each) for each in dismissed.values_list("lon", "lat")),
    ]
    return KnownPlaces(halts, shapes)
