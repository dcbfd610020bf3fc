"""The generator, as `lachesis.generate`."""

from typing import Any

import polars as pl

import lachesis
from lachesis.analyses.inputs import entered
from lachesis.errors import InputError

NAMES_LISTED = 20


def generate(
    like: Any = None, *, subject: str | None = None, pois: Any = None, **settings: Any
) -> dict[str, pl.DataFrame]:
    """Simulate labelled tracks. Gives `fixes`, with the truth in `mode`, and the `pois` visited.

    `like` is a path or a table of real fixes to fit to, and `subject` says whose if it holds
    several. With none, `preset` is "bear", "deer" or "puma". `pois` is a path or a table of places
    to visit; with none, they are random. Other `settings` are `subjects`, `days`, `interval_s`,
    `noise_m`, `lon`, `lat`, `start`, `name` and `seed`.
    """
    from lachesis.simulate.animals import generator
    from lachesis.simulate.animals.settings import Settings

    checked = Settings.checked(settings)
    if like is None and subject is not None:
        raise InputError("`subject` chooses among the tracks to fit to, and none were given.")
    track = None if like is None else _one(lachesis.analyze("cleaning", like)["fixes"], subject)
    places = None if pois is None else entered({"pois": pois})["pois"]
    simulation = generator.generate(checked, track, places)
    return {"fixes": simulation.fixes, "pois": simulation.pois}


def _one(tracks: pl.DataFrame, subject: str | None) -> pl.DataFrame:
    names = tracks["subject"].unique(maintain_order=True).to_list()
    if subject is None and len(names) <= 1:
        return tracks
    if subject not in names:
        listed = ", ".join(names[:NAMES_LISTED]) + ", …" * (len(names) > NAMES_LISTED)
        raise InputError(f"Say which subject to fit to. Choose from: {listed}.")
    return tracks.filter(pl.col("subject") == subject)
