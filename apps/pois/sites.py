"""A run's sites, as the review queue and the field team need them."""

from typing import Any

import polars as pl
from django.contrib.gis.geos import GEOSGeometry
from django.http import Http404

from apps.pois import history
from apps.pois.checks import add_checks
from apps.pois.models import Change, Check, Poi
from apps.projects.models import User
from apps.runs.models import Run
from apps.runs.results import outputs_of, subject_names, with_names
from apps.runs.tables import table_of
from lachesis.activities.tables import UNKNOWN
from lachesis.places.outlines import outline

# Of each site. The run's outputs have the rest.
MOST_USERS, MOST_STOPS, MOST_MEETINGS = 50, 200, 20


def described(run: Run, sites: pl.DataFrame) -> list[dict[str, Any]]:
    """Each site with its `users`, its longest `stops`, and the pairs that `met` there."""
    names = subject_names(run.project)
    name = pl.col("subject").replace_strict(names, default=None, return_dtype=pl.String)
    users, stops, encounters = (
        table_of(run, output).join(sites, "destination", "semi").with_columns(name=name)
        for output in ("site_users", "visits", "encounters")
    )
    met = (
        encounters.group_by("destination", "encounter")
        .agg(pl.first("duration_s", "end"), names=pl.col("name").sort())
        .group_by("destination", "names")
        .agg(times=pl.len(), total_s=pl.sum("duration_s"), last=pl.max("end"))
    )
    lists = {
        "users": users.sort(-pl.col("total_s"), "name"),
        "stops": stops.sort(pl.col("start") - pl.col("end"), "start"),
        "met": met.sort(-pl.col("total_s"), "last"),
    }
    rows: dict[int, Any] = {
        site["destination"]: site | {key: [] for key in lists} for site in sites.to_dicts()
    }
    for (key, table), most in zip(
        lists.items(), (MOST_USERS, MOST_STOPS, MOST_MEETINGS), strict=True
    ):
        for row in table.group_by("destination", maintain_order=True).head(most).to_dicts():
            rows[row.pop("destination")][key].append(row)
    return list(rows.values())


def for_the_field(run: Run, sites: pl.DataFrame) -> pl.DataFrame:
    """Sites with a `description` that a GPS unit shows: who goes there, when, and to do what.

    The `subject` and `time` are the last stop's, so with `found` filled in, these are checks.
    """
    visits = with_names(table_of(run, "visits"), subject_names(run.project)).sort("start")
    use = visits.group_by("destination").agg(
        pl.last("subject"),
        time=(pl.col("start") + (pl.col("end") - pl.col("start")) / 2).last().dt.truncate("1s"),
        who=pl.col("subject").unique().sort().head(5).str.join(", "),
    )
    use = use.join(_latest_activities(run), "destination", how="left")
    words = pl.format("{}: {}", "who", "description"), pl.format("probably {}", "doing")
    return sites.join(use, "destination", maintain_order="left").select(
        *("name", "lon", "lat", "rank", "subject", "time"),
        description=pl.concat_str(words, separator=", ", ignore_nulls=True),
        found=pl.lit(None, pl.String),
    )


def _latest_activities(run: Run) -> pl.DataFrame:
    """What was mostly done at each site on its last visit, where that is known."""
    visits = table_of(run, "visits").sort("start").unique("destination", keep="last")
    if "activities" not in outputs_of(run):
        return visits.select("destination", doing=pl.lit(None, pl.String))
    known = table_of(run, "activities").filter(pl.col("activity") != UNKNOWN)
    known = known.join(visits.rename({"start": "stop_start"}), ["subject", "stop_start"])
    return known.group_by("destination").agg(doing=pl.col("activity").sort_by("duration_s").last())


def label_site(run: Run, destination: int, author: User, **details: Any) -> Poi:
    """Make a POI that holds the site's stops, and no others."""
    own = _visits(run, destination)
    others = table_of(run, "visits").filter(pl.col("destination") != destination)
    shape = outline(*own["lon", "lat"], *others["lon", "lat"])
    with history.changing(run.project, author, Poi) as change:
        poi = Poi.objects.create(
            **history.stamp(change),
            geometry=GEOSGeometry(memoryview(shape.wkb), srid=4326),
            name=details.pop("name", "") or f"S{destination}",
            confirmed=True,
            **details,
        )
        change.summary, change.count = f"Labelled {poi} as {poi.category}", 1
    return poi


def check_site(run: Run, destination: int, author: User, **finding: Any) -> Change:
    """Give every stop at the site one activity."""
    stops = _visits(run, destination).select("subject", "start", "end").rows()
    subjects = {str(subject.pk): subject for subject in run.project.subjects.all()}
    with history.changing(run.project, author, Check) as change:
        add_checks(
            change,
            (
                Check(subject=subjects[subject], time=start, end=end, **finding)
                for subject, start, end in stops
            ),
        )
        change.summary = f"Labelled every stop at S{destination} as {finding['value']}"
    return change


def _visits(run: Run, destination: int) -> pl.DataFrame:
    visits = table_of(run, "visits").filter(destination=destination)
    if visits.is_empty():
        raise Http404(f"The latest results have no site S{destination}.")
    return visits
