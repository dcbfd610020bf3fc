"""Score transport modes on GeoLife, leaving out one group of people at a time, and on cars."""

import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

import lachesis
from benchmarks.accuracy.drivers_data import real_trips, track
from benchmarks.harness import PEERS, arguments, show
from lachesis.analyses.builtin.modes import FIND_MODES, GATHER, LEARN_MODES, ModeParams
from lachesis.analyses.declaration import RECORDED, Params, Tables
from lachesis.analyses.engine import run_steps
from lachesis.analyses.inputs import INPUTS
from lachesis.analyses.plan import Plan
from lachesis.places.geometry import in_space
from lachesis.tables.labels import MODES
from lachesis.telematics.modes.judging import judge
from lachesis.telematics.modes.spans import members, rows_within
from lachesis.telematics.modes.stated import as_mode

PEER = PEERS / "modes.py"
SCORED = ["walk", "bike", "bus", "car", "train"]
MIN_FIXES = 10
# People who share tracks are left out together.
GROUP = pl.col("subject").replace(
    {"125": "081", "179": "096", "082": "056", "115": "056", "128": "056"}
)
# Their tracks were not looked at while the rules and the model were designed.
KEPT_ASIDE = ["058", "064", "081", "089", "111", "112", "125"]
# Car trips, and which of their drivers. The rules were designed on AXA's first and third.
CARS = {
    "AXA, design": ("axa", slice(0, None, 2)),
    "AXA, kept aside": ("axa", slice(1, None, 2)),
    "Moosavi": ("moosavi", slice(None)),
}
# The commonest mode in each of trackintel's three classes.
COARSE = {"slow_mobility": "walk", "motorized_mobility": "car", "fast_mobility": "train"}


def labelled_segments(archive: Path, fixes: pl.DataFrame) -> pl.DataFrame:
    with zipfile.ZipFile(archive) as files:
        rows = pl.concat(
            pl.read_csv(
                files.read(name), separator="\t", new_columns=["start", "end", "mode"]
            ).with_columns(subject=pl.lit(Path(name).parent.name))
            for name in files.namelist()
            if name.endswith("labels.txt")
        )
    times = pl.col("start", "end").str.to_datetime("%Y/%m/%d %H:%M:%S", time_zone="UTC")
    rows = rows.select("subject", times, value=as_mode(pl.col("mode")), group=GROUP)
    first, end = rows_within(rows, fixes)
    return rows.filter(pl.col("value").is_in(SCORED), end - first >= MIN_FIXES)


def prepared(fixes: pl.DataFrame) -> Tables:
    """What the steps before learning give."""
    tables = {name: each.columns.to_frame() for name, each in INPUTS.items()} | {RECORDED: fixes}
    for gave in run_steps(Plan.build(["modes"]).per_subject, tables).values():
        tables |= gave
    return tables


def each_minute(fixes: pl.DataFrame) -> pl.DataFrame:
    minute = pl.struct("subject", pl.col("time").dt.truncate("1m"))
    return fixes.filter(minute.is_first_distinct())


def weighed(stretches: pl.DataFrame, labels: pl.DataFrame, tables: Tables) -> Tables:
    """With the odds of these stretches, as these labels teach them."""
    given = {**tables, "stretches": stretches, "stated_modes": labels}
    given |= GATHER.run(Params(), given)
    return given | LEARN_MODES.run(ModeParams(), given)


def with_boundaries(segments: pl.DataFrame, labels: pl.DataFrame, tables: Tables) -> np.ndarray:
    spans = segments.select("subject", "start", "end")
    given = weighed(spans.with_columns(gait=pl.lit(None, pl.String)), labels, tables)
    judged = judge(given["mode_odds"], given["mode_weights"], given["sensors"])
    judged = judged.unique(spans.columns)
    return spans.join(judged, spans.columns, maintain_order="left")["mode"].to_numpy()


def with_own_legs(segments: pl.DataFrame, labels: pl.DataFrame, tables: Tables) -> np.ndarray:
    """The mode of most of each segment's fixes. Lying in no leg counts as a mode, and is wrong."""
    stretches = tables["stretches"].join(segments, "subject", how="semi", maintain_order="left")
    legs = FIND_MODES.run(Params(), weighed(stretches, labels, tables))["legs"]
    legs, fixes = legs.filter(pl.col("mode").is_in(MODES)), tables[RECORDED]
    of_fix = np.full(fixes.height, len(MODES))
    rows, leg = members(*rows_within(legs, fixes))
    of_fix[rows] = legs["mode"].replace_strict(MODES, range(len(MODES))).to_numpy()[leg]
    votes = (
        np.bincount(of_fix[a:b], minlength=1).argmax() for a, b in rows_within(segments, fixes).T
    )
    return np.array([*MODES, "none"])[list(votes)]


def groups(segments: pl.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    return ((name, (segments["group"] == name).to_numpy()) for name in segments["group"].unique())


def forest(segments: pl.DataFrame, fixes: pl.DataFrame) -> np.ndarray:
    """The baseline: a random forest on the usual features, after Zheng et al. (2008)."""
    points = in_space(fixes["lon"].to_numpy(), fixes["lat"].to_numpy())
    times, rows = fixes["time"].dt.epoch("s").to_numpy(), []
    for first, end in rows_within(segments, fixes).T:
        moves, waits = np.diff(points[first:end], axis=0), np.maximum(np.diff(times[first:end]), 1)
        metres = np.linalg.norm(moves, axis=1) + 1e-6
        speeds = metres / waits
        turns = (moves[1:] * moves[:-1]).sum(axis=1) / (metres[1:] * metres[:-1]) < 0.94
        surges, total = np.abs(np.diff(speeds)) / waits[1:], metres.sum()
        rates = np.array([turns.sum(), (speeds < 0.6).sum(), (surges > 0.3).sum()]) / total
        spread = [np.percentile(each, [25, 50, 75, 95]) for each in (speeds, surges)]
        rows.append(np.hstack([total, total / waits.sum(), speeds.std(), rates, *spread]))
    features, truth = np.array(rows), segments["value"].to_numpy()
    answers = truth.copy()
    for _, own in groups(segments):
        model = RandomForestClassifier(random_state=0).fit(features[~own], truth[~own])
        answers[own] = model.predict(features[own])
    return answers


def speed_rule(segments: pl.DataFrame, fixes: pl.DataFrame, peers: Path) -> np.ndarray:
    rows, segment = members(*rows_within(segments, fixes))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fixes.parquet")
        fixes.select("time", "lon", "lat")[rows].with_columns(segment=segment).write_parquet(path)
        subprocess.run([peers, PEER, path], check=True)
        return pl.read_parquet(path)["mode"].replace(COARSE).to_numpy()


def after_corrections(segments: pl.DataFrame, tables: Tables, count: int) -> list[object]:
    """Each person, alone in a project, corrects their first mistakes. The rest are scored."""
    truth, before, after = [], [], []
    for (subject,), own in segments.group_by("subject"):
        alone = {**tables, "waypoints": tables["waypoints"].filter(subject=subject)}
        labels = own.select("subject", "start", "end", "value")
        answers = with_boundaries(own, labels.clear(), alone)
        rest = np.ones(own.height, bool)
        rest[np.flatnonzero(answers != own["value"].to_numpy())[:count]] = False
        truth += own.filter(rest)["value"].to_list()
        before += list(answers[rest])
        after += list(with_boundaries(own, labels.filter(~rest), alone)[rest])
    return [
        count,
        *(f1_score(truth, each, labels=SCORED, average="macro") for each in (before, after)),
    ]


def scores(segments: pl.DataFrame, answers: np.ndarray) -> list[str]:
    truth, aside = segments["value"].to_numpy(), segments["subject"].is_in(KEPT_ASIDE).to_numpy()
    each = f1_score(truth, answers, labels=SCORED, average=None)
    unseen = f1_score(truth[aside], answers[aside], labels=SCORED, average="macro")
    slow = np.mean(np.isin(truth, SCORED[:2]) == np.isin(answers, ["idle", "run", *SCORED[:2]]))
    return [f"{score:.3f}" for score in (each.mean(), unseen, slow)] + [f"{f1:.2f}" for f1 in each]


def report(title: str, segments: pl.DataFrame, answers: dict[str, np.ndarray]) -> None:
    show(
        f"GeoLife, {segments.height:,} labelled segments: {title}",
        ["Method", "Macro-F1", "Kept aside", "Motor or not", *SCORED],
        [[method, *scores(segments, given)] for method, given in answers.items()],
    )


def cars(data: Path) -> Iterator[list[object]]:
    """What the rules call the rides of people who only drove."""
    for title, (name, drivers) in CARS.items():
        trips = real_trips(data, name)[drivers]
        fixes = pl.concat(track(str(driver), own) for driver, own in enumerate(trips))
        for rate, given in (("1 s", fixes), ("1 min", each_minute(fixes))):
            modes = lachesis.analyze("modes", given)["legs"]["mode"]
            rides = modes.filter(~modes.is_in(["idle", "walk"]))
            shares = (
                f"{(rides == mode).sum() / len(rides):.0%}" for mode in ("car", "bus", "bike")
            )
            yield [title, rate, len(rides), *shares]


def main() -> None:
    options = arguments(__doc__)
    fixes = lachesis.read(options.data / "geolife.zip")
    segments = labelled_segments(options.data / "geolife.zip", fixes)
    dense, sparse = prepared(fixes), prepared(each_minute(fixes))
    for title, method, tables in (
        ("boundaries given", with_boundaries, dense),
        ("own legs", with_own_legs, dense),
        ("a fix a minute, boundaries given", with_boundaries, sparse),
    ):
        labels, learned = tables["stated_modes"], segments["value"].to_numpy().copy()
        for group, own in groups(segments):
            learned[own] = method(segments.filter(own), labels.filter(group != GROUP), tables)
        untaught = method(segments, labels.clear(), tables)
        report(title, segments, {"Others' labels": learned, "No labels": untaught})
    show(
        "Macro-F1 on the segments that were not corrected",
        ["Corrections each", "Before", "After"],
        [after_corrections(segments, dense, count) for count in (3, 15)],
    )
    rivals = {"Random forest": forest(segments, fixes)}
    if options.peers:
        rivals["trackintel"] = speed_rule(segments, fixes, options.peers)
    report("baselines, boundaries given", segments, rivals)
    if (options.data / "sensors" / "drivers").is_dir():
        columns = ["Drivers", "A fix every", "Rides", "Car", "Bus", "Bike"]
        show("Car trips, no labels", columns, list(cars(options.data)))


if __name__ == "__main__":
    main()
