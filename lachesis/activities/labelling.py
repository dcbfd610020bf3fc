"""Gives stops their activities: a person's first, then the learned model's, then the POIs'."""

import polars as pl

from lachesis.activities import learning, reasons
from lachesis.activities.checks import matches, numbered
from lachesis.activities.scoring import FLOOR_M, MARGIN_M, Scored, default_reach_m, score_stops
from lachesis.activities.summaries import budgets, sequences
from lachesis.activities.tables import ACTIVITIES, MODEL, UNKNOWN, Basis
from lachesis.analyses.models import Model

CLOSE_RATIO = 0.5
VERDICT = ("activity", "share", "alternatives", "source", "reason")
EPISODE = ("subject", "episode")


def find_activities(
    stays: pl.DataFrame,
    spells: pl.DataFrame,
    pois: pl.DataFrame,
    categories: pl.DataFrame,
    checks: pl.DataFrame,
    *,
    reach_m: float | None = None,
    floor_m: float = FLOOR_M,
    close_ratio: float = CLOSE_RATIO,
) -> dict[str, pl.DataFrame]:
    """The tables of the `activities` analysis. `spells` come from `episodes.find_spells`."""
    checks = numbered(checks)
    if checks.is_empty():
        spells = spells.drop_nulls("stop_start")
    stops, spells = _linked(stays, spells, reach_m)
    scored = score_stops(stops, pois, categories, floor_m)
    direct = _matched(checks, spells)

    episodes = _episodes(spells, scored) if direct.height else spells.clear()
    examples = _examples(direct, spells, episodes)
    model = learning.fit(examples)
    unknown = reasons.for_unknown(not pois.is_empty(), not checks.is_empty(), model.note)
    by_pois = _by_pois(stops, scored, close_ratio, unknown)
    verdicts = by_pois[spells["stop"]].with_columns(row=spells["row"])
    if model.in_use:
        verdicts = _with_model(verdicts, model, examples, spells, episodes, close_ratio)
    by_person = _by_person(checks, direct, stops, spells, whole_stops=not model.in_use)
    by_site = _by_labelled_site(scored, spells)
    verdicts = pl.concat([each.select(verdicts.columns) for each in (by_person, by_site, verdicts)])
    activities = _rows(stops, spells, verdicts.unique("row", keep="first").sort("row"))
    return {
        "activities": activities.select(ACTIVITIES.names()),
        **_workings(stops, scored, activities["stop"]),
        "budgets": budgets(activities),
        "sequences": sequences(activities),
        "unmatched_checks": _unmatched(checks, direct, by_person, stops),
        **model.to_tables(MODEL),
    }


def _linked(
    stays: pl.DataFrame, spells: pl.DataFrame, reach_m: float | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The stops, with brief visits as stops of their own, and the spells with their `stop`."""
    where = ["subject", "start", "end", "lon", "lat"]
    brief = spells.filter(pl.col("stop_start").is_null())
    stops = pl.concat(
        [
            stays.select(*where, reach_m=default_reach_m(), brief=False),
            brief.select(*where, reach_m=pl.lit(MARGIN_M, pl.Float64), brief=True),
        ]
    ).sort("subject", "start")
    if reach_m:
        stops = stops.with_columns(reach_m=pl.lit(reach_m, pl.Float64))
    stops = stops.with_columns(stop=pl.int_range(pl.len()))
    goes_on = pl.col("stop") == pl.col("stop").shift(-1)
    return stops, (
        spells.with_columns(pl.coalesce("stop_start", "start"))
        .join(stops.select("subject", "stop", stop_start="start"), ["subject", "stop_start"])
        .sort("subject", "start")
        .with_columns(
            row=pl.int_range(pl.len()),
            # A check between two fixes of one stop belongs to the earlier spell.
            until=pl.when(goes_on)
            .then(pl.col("start").shift(-1) - pl.duration(microseconds=1))
            .otherwise("end"),
            weight=(pl.col("end") - pl.col("start")).dt.total_seconds() + 1,
        )
    )


def _episodes(spells: pl.DataFrame, scored: Scored) -> pl.DataFrame:
    """A row for each episode, with its stops' POI shares averaged over its time."""
    parts = spells.select(*EPISODE, "stop", part=pl.col("weight") / pl.sum("weight").over(EPISODE))
    shares = (
        parts.join(scored.scores, "stop")
        .group_by(*EPISODE, "activity")
        .agg((pl.col("share") * pl.col("part")).sum().round(9))
        .sort("activity")
    )
    best = shares.group_by(EPISODE).agg(
        poi_activity=pl.col("activity").get(pl.col("share").arg_max())
    )
    episodes = spells.unique(EPISODE, keep="first").join(best, EPISODE, how="left")
    if shares.height:
        wide = shares.with_columns(activity=learning.POI_SHARE + pl.col("activity"))
        wide = wide.pivot("activity", index=EPISODE, values="share")
        episodes = episodes.join(wide, EPISODE, how="left")
        episodes = episodes.with_columns(pl.col(wide.columns[len(EPISODE) :]).fill_null(0))
    return episodes.sort("start", "lon", "lat").with_columns(row=pl.int_range(pl.len()))


def _matched(checks: pl.DataFrame, spells: pl.DataFrame) -> pl.DataFrame:
    """Checks' matches, with whether each is in the check's `own` episode. Those come first.

    A puma's days at a kill also hold its beds. So a check is about the episode in which it both
    begins and ends, or else about the one that fills most of it.
    """
    found = matches(checks, spells.with_columns(end="until"))
    found = found.hstack(spells.select("episode", "weight")[found["row"]])
    episode = pl.col("episode")
    heaviest = episode.get(pl.col("weight").arg_max())
    own = pl.when(episode.first() == episode.last()).then(episode.first()).otherwise(heaviest)
    return (
        found.with_columns(weight=pl.sum("weight").over("check", "episode"))
        .select("check", "row", "activity", own=episode == own.over("check"))
        .sort("row", ~pl.col("own"), maintain_order=True)
    )


def _examples(direct: pl.DataFrame, spells: pl.DataFrame, episodes: pl.DataFrame) -> pl.DataFrame:
    """An episode counts once for each activity, however often it was checked."""
    found = direct.unique("row", keep="first").filter("own", pl.col("activity") != UNKNOWN)
    found = found.join(spells, "row").select(*EPISODE, "activity").unique()
    return found.join(episodes, EPISODE).sort("row", "activity")


def _best(ranked: pl.DataFrame, key: str, close_ratio: float) -> pl.DataFrame:
    """Each key's top row, with its close `alternatives`. Its rows come in rank order."""
    is_best = pl.col("rank") == 1
    best_share = pl.when(is_best).then("share").forward_fill()
    close = ranked.filter(~is_best, pl.col("share") >= close_ratio * best_share)
    close = close.group_by(key).agg(alternatives=pl.col("activity").str.join(", "))
    return ranked.filter(is_best).join(close, key, how="left", maintain_order="left")


def _by_pois(
    stops: pl.DataFrame, scored: Scored, close_ratio: float, unknown: pl.Expr
) -> pl.DataFrame:
    best = _best(scored.scores, "stop", close_ratio)
    best = best.hstack(scored.pois.select("name", "category")[best["poi"]])
    best = best.with_columns(source=pl.lit(Basis.POIS.value), reason=reasons.from_pois())
    return (
        stops.select("stop", "reach_m", shut_out=pl.col("stop").is_in(scored.shut_out.implode()))
        .join(best, "stop", how="left", maintain_order="left")
        .with_columns(
            pl.col("activity").fill_null(UNKNOWN),
            pl.col("source").fill_null(Basis.NONE.value),
            pl.coalesce("reason", unknown),
        )
        .select(VERDICT)
    )


def _with_model(
    by_pois: pl.DataFrame,
    model: Model,
    examples: pl.DataFrame,
    spells: pl.DataFrame,
    episodes: pl.DataFrame,
    close_ratio: float,
) -> pl.DataFrame:
    """The model's verdicts, except where it sees nothing unusual and the POIs point to an activity
    that the checks have not put to the test."""
    best = _best(learning.apply(model, episodes), "row", close_ratio).join(episodes, "row")
    best = best.with_columns(source=pl.lit(Basis.MODEL.value), reason=reasons.from_model())
    learned = spells.select(*EPISODE, "row").join(best.select(*EPISODE, *VERDICT), EPISODE)
    learned = learned.sort("row").select(by_pois.columns)
    tested = learning.common(examples["activity"]) + learning.common(examples["poi_activity"])
    unusual = learned["activity"] != examples["activity"].mode().min()
    wins = by_pois["activity"].is_in([UNKNOWN, *tested]) | unusual
    return pl.concat([learned.filter(wins), by_pois.filter(~wins)])


def _by_person(
    checks: pl.DataFrame,
    direct: pl.DataFrame,
    stops: pl.DataFrame,
    spells: pl.DataFrame,
    *,
    whole_stops: bool,
) -> pl.DataFrame:
    """The winning check of each spell that has one.

    With no model to judge the rest of a checked stop, the check covers it. A check with no end says
    what was found at a spot, so it also covers the episode's other visits.
    """
    found = [direct.drop("own").with_columns(reason=pl.lit(reasons.CHECKED))]
    if whole_stops:
        of_stops = matches(checks, stops).rename({"row": "stop"})
        of_stops = of_stops.join(spells.select("stop", "row"), "stop", maintain_order="left")
        found.append(of_stops.with_columns(reason=pl.lit(reasons.CHECKED)))
    of_spots = (
        direct.unique("row", keep="first")
        .join(checks.filter(pl.col("end").is_null()).select("check", "time"), "check")
        .join(spells.select(*EPISODE, "row"), "row")
        .sort("time", "check")
    )
    of_episodes = spells.select(*EPISODE, "row", time="start").join_asof(
        of_spots.drop("row"), on="time", by=EPISODE, strategy="nearest", check_sortedness=False
    )
    found.append(
        of_episodes.drop_nulls("check").with_columns(reason=pl.lit(reasons.CHECKED_IN_EPISODE))
    )
    winners = pl.concat(each.select(found[0].columns) for each in found).unique("row", keep="first")
    return winners.with_columns(
        share=pl.when(pl.col("activity") != UNKNOWN).then(1.0),
        alternatives=pl.lit(None, pl.String),
        source=pl.lit(Basis.PERSON.value),
    )


def _by_labelled_site(scored: Scored, spells: pl.DataFrame) -> pl.DataFrame:
    """The spells of stops inside a site that a person labelled."""
    inside = scored.evidence.filter(distance_m=0).sort("poi")
    sites = scored.pois.select("confirmed", "activity", "name", "category")[inside["poi"]]
    sites = sites.with_columns(inside["stop"]).filter("confirmed").unique("stop", keep="first")
    return (
        spells.select("stop", "row")
        .join(sites, "stop")
        .with_columns(
            share=1.0,
            alternatives=pl.lit(None, pl.String),
            source=pl.lit(Basis.PERSON.value),
            reason=reasons.from_labelled_site(),
        )
    )


def _rows(stops: pl.DataFrame, spells: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Join the spells of a stop for as long as their activity lasts. A brief visit is kept only if
    a person or the model had something to say about it."""
    labelled = spells.hstack(verdicts.select(VERDICT)).with_columns(
        part=pl.struct("stop", "activity").rle_id()
    )
    # A part lasts until the next one, or budgets would lose a step wherever a stop is divided.
    end = pl.max_horizontal("end", pl.col("until").dt.truncate("1s"))
    spans = labelled.group_by("part").agg(pl.min("start"), end.max())
    whole = pl.len().over("stop") == 1
    return (
        labelled.sort("part", pl.col("source") != Basis.PERSON.value, -pl.col("weight"), "row")
        .unique("part", keep="first")
        .drop("start", "end")
        .join(spans, "part")
        .join(stops.select("stop", "lon", "lat", "reach_m", "brief"), "stop", suffix="_of_stop")
        .filter(~pl.col("brief") | pl.col("source").is_in([Basis.PERSON.value, Basis.MODEL.value]))
        .with_columns(
            lon=pl.when(whole).then("lon_of_stop").otherwise("lon"),
            lat=pl.when(whole).then("lat_of_stop").otherwise("lat"),
            duration_s=(pl.col("end") - pl.col("start")).dt.total_microseconds() / 1e6,
        )
        .sort("part")
    )


def _workings(stops: pl.DataFrame, scored: Scored, shown: pl.Series) -> dict[str, pl.DataFrame]:
    def named(table: pl.DataFrame) -> pl.DataFrame:
        table = table.filter(pl.col("stop").is_in(shown.implode()))
        return table.hstack(stops.select("subject", "start")[table["stop"]])

    evidence = named(scored.evidence).sort("stop", "distance_m", "poi")
    about = scored.pois.select("poi", "name", "category", "activity")[evidence["poi"]]
    return {
        "scores": named(scored.scores).sort("stop", "rank"),
        "evidence": evidence.drop("poi").hstack(about),
    }


def _unmatched(
    checks: pl.DataFrame, direct: pl.DataFrame, winners: pl.DataFrame, stops: pl.DataFrame
) -> pl.DataFrame:
    agreed = direct.join(winners, ["row", "activity"])["check"].append(winners["check"])
    reason = (
        pl.when(pl.col("check").is_in(direct["check"].implode()))
        .then(pl.lit("Another check of the same stop says otherwise."))
        .when(pl.col("subject").is_in(stops["subject"].unique().implode()))
        .then(pl.lit("The subject was not at a stop then. Is the time zone right?"))
        .otherwise(pl.lit("There are no stops of a subject by this name."))
    )
    return checks.filter(~pl.col("check").is_in(agreed.implode())).with_columns(reason=reason)
