"""The model that all subjects share: the network or simple statistics, and the background."""

from dataclasses import asdict, fields, replace
from typing import Literal

import numpy as np
import polars as pl

from lachesis.learning.files import ModelFile
from lachesis.learning.supervision import stage
from lachesis.telematics.drivers.mixture import Background
from lachesis.telematics.drivers.signals import unpacked
from lachesis.telematics.drivers.tables import FINGERPRINT_SCORECARD, FINGERPRINTS
from lachesis.telematics.drivers.trial import MIN_DRIVES, MIN_SUBJECTS, Trial, clear_lead

Choice = Literal["best", "network", "statistics"]

ANALYSIS = "fingerprints"
FEATURES_VERSION = 1
# The background has this many if they clearly beat a single one.
COMPONENTS = 4
_BACKGROUND = "background."


def fit(styles: pl.DataFrame, choice: Choice = "best", components: int | None = None) -> ModelFile:
    """A model from one or more drives' `STYLES`. It uses no labels, and names nobody."""
    styles = _in_order(styles)
    subjects = styles["owner"].n_unique()
    trial = None if choice == "statistics" else Trial.of(styles)
    fingerprints, weights = {"statistics": unpacked(styles["statistics"])}, {}
    if trial or (choice == "network" and subjects > 1):
        from lachesis.telematics.drivers import network

        examples, held_out = (trial.training, trial.held_out) if trial else (styles, None)
        with stage(0, 0.8):
            weights = network.train(examples, held_out)
        with stage(0.8, 0.9):
            fingerprints["network"] = network.embed(weights, styles["windows"])
    aucs: dict[str, np.ndarray] = {}
    if trial:
        with stage(0.9, 0.95):
            aucs = {name: trial.aucs(each, components or 1) for name, each in fingerprints.items()}
    won = bool(aucs) and clear_lead(aucs["network"], aucs["statistics"])
    in_use = "network" if weights and (won or choice == "network") else "statistics"
    if trial and not components:
        with stage(0.95, 1):
            finer = trial.aucs(fingerprints[in_use], COMPONENTS)
        components = COMPONENTS if clear_lead(finer, aucs[in_use]) else 1
    background = Background.fit(fingerprints[in_use], _recorders(styles), components or 1)
    background = replace(background, lone=np.array(subjects == 1))
    card = {
        "analysis": ANALYSIS,
        "features_version": FEATURES_VERSION,
        "fingerprint": in_use,
        "components": len(background.means),
        "subject_count": subjects,
        "drive_count": styles.height,
        "aucs": {name: float(each.mean()) for name, each in aucs.items()},
        "tested_drives": trial.size if trial else 0,
        "note": _note(choice, trial, won=won),
    }
    arrays = {_BACKGROUND + name: each for name, each in asdict(background).items()}
    return ModelFile(card, arrays | (weights if in_use == "network" else {}))


def apply(model: ModelFile, styles: pl.DataFrame) -> pl.DataFrame:
    """`FINGERPRINTS` for drives' `STYLES`."""
    packed = styles["statistics"]
    if model.card["fingerprint"] == "network":
        from lachesis.telematics.drivers.network import embed

        found = embed(model.arrays, styles["windows"]).astype(np.float32)
        packed = pl.Series([each.tobytes() for each in found], dtype=pl.Binary)
    return styles.with_columns(fingerprint=packed).select(FINGERPRINTS.names())


def model_in(table: pl.DataFrame) -> ModelFile:
    return ModelFile.from_table(table, ANALYSIS, FEATURES_VERSION)


def background_of(model: ModelFile) -> Background:
    return Background(*(model.arrays[_BACKGROUND + each.name] for each in fields(Background)))


def scorecard_of(model: ModelFile) -> pl.DataFrame:
    card = model.card
    rows = [
        (
            name,
            card["aucs"].get(name),
            card["tested_drives"],
            name == card["fingerprint"],
            card["note"],
        )
        for name in ("network", "statistics")
    ]
    return pl.DataFrame(rows, FINGERPRINT_SCORECARD, orient="row")


def _note(choice: Choice, trial: Trial | None, *, won: bool) -> str:
    if choice == "statistics":
        return "Statistics were asked for, so no network was trained."
    if not trial:
        return (
            f"Testing a network takes {MIN_SUBJECTS} subjects with {MIN_DRIVES} drives each, "
            "recorded by sensors or dense GPS."
        )
    return (
        f"The network {'beat' if won else 'did not clearly beat'} the statistics at telling "
        f"subjects' latest drives from those of {trial.strangers} subjects that it never saw."
    )


def _in_order(styles: pl.DataFrame) -> pl.DataFrame:
    """Subjects are numbered in `owner` by their first drives, so that names change nothing."""
    by_time = styles.sort("start", "statistics")
    subjects = by_time["subject"].unique(maintain_order=True)
    owner = pl.col("subject").replace_strict(subjects, range(len(subjects)))
    return by_time.with_columns(owner=owner).sort("owner", maintain_order=True)


def _recorders(styles: pl.DataFrame) -> np.ndarray:
    """Recorders show one style differently, which is no part of a driver's variation."""
    return styles.select(pl.struct("owner", "recorder").rank("dense")).to_numpy()[:, 0]
