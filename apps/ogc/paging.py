"""Finds a page of features. A feature's id says where it lies, so it is also the next page's."""

from collections.abc import Callable, Iterator
from itertools import count

import polars as pl

from apps.ogc.collections import Collection, Subjects
from apps.projects.models import Project
from lachesis.io.export.columns import flatten
from lachesis.io.export.geojson import features_of

# An id is its piece's number times this, plus its row in the piece.
PIECE = 2**32
# A piece is filtered this many rows at a time, so that a page costs about what it holds.
SCAN_ROWS = 100_000
_ID = "\0id"  # No column of a user's can have this name.


def page(
    project: Project,
    collection: Collection,
    subjects: Subjects,
    first: int,
    limit: int,
    narrow: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows,
) -> tuple[dict[int, str], int | None]:
    """Up to `limit` features from the id `first` on, as text by id, and the id of the next."""
    found: dict[int, str] = {}
    for rows in _from(project, collection, subjects, first):
        rows, room = narrow(rows), limit - len(found)
        if taken := rows.head(room).height:
            texts = features_of(flatten(rows.head(room).drop(_ID)), collection.kind)
            for number, text in zip(rows[_ID].head(taken), texts, strict=True):
                found[number] = f'{{"id":{number},{text[1:]}'
        if rows.height > room:
            return found, rows[_ID][room]
    return found, None


def _from(
    project: Project, collection: Collection, subjects: Subjects, first: int
) -> Iterator[pl.DataFrame]:
    for number in count(first // PIECE):
        if (piece := collection.piece(project, subjects, number)) is None:
            return
        for start in range(max(first - number * PIECE, 0), piece.height, SCAN_ROWS):
            ids = pl.int_range(pl.len(), dtype=pl.Int64) + (number * PIECE + start)
            yield piece.slice(start, SCAN_ROWS).with_columns(ids.alias(_ID))
