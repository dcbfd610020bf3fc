"""A look at the start of a file, so that people can check their answers before it is read."""

from collections.abc import Mapping
from contextlib import closing
from datetime import datetime

import polars as pl
from pydantic import BaseModel

from lachesis.errors import InputError
from lachesis.io.files import Sources
from lachesis.io.questions import Answers, NeedsInput
from lachesis.io.reading import Reading

PREVIEW_POINTS = 500


class Preview(BaseModel, defer_build=True):
    """The start of a file under some answers, or the `problem` with them. Points are lon, lat."""

    first: datetime | None = None
    last: datetime | None = None
    points: list[tuple[float, float]] = []
    problem: str | None = None


def preview(
    sources: Sources,
    answers: Answers | None = None,
    by_layout: Mapping[str, Answers] | None = None,
    layout: str | None = None,
) -> Preview:
    """Read the first several megabytes of the first file that has `layout`."""
    reading = Reading(sources, answers, by_layout, extras=False, take_samples=len)
    try:
        with closing(reading.pieces(layout)) as pieces:
            filled = (
                each for each in pieces if any(part is not None and len(part) for part in each)
            )
            piece = next(filled, None)
        if piece is None:
            reading.conclude()
            moments = pl.concat(reading.deployments.select("start", "end")).drop_nulls()
            return Preview(first=moments.min(), last=moments.max())
    except NeedsInput as error:
        return Preview(problem=" ".join(question.text for question in error.request.questions))
    except InputError as error:
        return Preview(problem=str(error))
    fixes, samples = piece
    if samples is not None and not len(fixes):
        return Preview(first=samples["time"].min(), last=samples["time"].max())
    points = fixes.select("lon", "lat").gather_every(len(fixes) // PREVIEW_POINTS + 1)
    return Preview(first=fixes["time"].min(), last=fixes["time"].max(), points=points.rows())
