"""Divides a run's tables among groups of whole subjects, to be analysed side by side."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from lachesis.analyses.declaration import RECORDED, Tables
from lachesis.analyses.inputs import rows_about
from lachesis.tables.tracks import bounds

# Fewer rows than this are not worth a thread; more make progress coarse and temporaries large.
MIN_BATCH_ROWS = 50_000
MAX_BATCH_ROWS = 1_000_000

T = TypeVar("T")


class Batches:
    """Tables are `shared`, and about everyone, or in pieces that the batches `own`."""

    def __init__(self, tracks: pl.DataFrame, shared: Tables) -> None:
        pieces = _whole_tracks(tracks)
        self.shared = {**shared, RECORDED: tracks}
        self.own = [{RECORDED: piece} for piece in pieces]
        # The last batch has everyone else, such as subjects with sensors but no fixes.
        self._groups = [piece["subject"].unique().cast(pl.String) for piece in pieces[:-1]]

    def whole(self, names: Iterable[str]) -> dict[str, pl.DataFrame]:
        return {
            name: self.shared[name]
            if name in self.shared
            else pl.concat(own[name] for own in self.own)
            for name in names
        }

    def map(self, work: Callable[[Tables], T], names: Collection[str]) -> Iterator[T]:
        """Hand `work` each batch's own tables, and its rows of the named shared ones."""

        def work_on(number: int) -> T:
            own = self.own[number]
            others = (name for name in names if name in self.shared and name not in own)
            return work(own | {name: self._rows(self.shared[name], number) for name in others})

        if not self._groups:
            yield work_on(0)
            return
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            yield from pool.map(work_on, range(len(self.own)))

    def keep_only(self, names: Collection[str]) -> None:
        for tables in (self.shared, *self.own):
            for name in tables.keys() - names:
                del tables[name]

    def _rows(self, table: pl.DataFrame, number: int) -> pl.DataFrame:
        if "subject" not in table.columns or not self._groups:
            return table
        if number < len(self._groups):
            return rows_about(self._groups[number], table)
        named = table["subject"].unique().cast(pl.String)
        return rows_about(named.filter(~named.is_in(pl.concat(self._groups).implode())), table)


def _whole_tracks(tracks: pl.DataFrame) -> list[pl.DataFrame]:
    even_share = -(-tracks.height // (2 * pl.thread_pool_size()))
    size = min(max(even_share, MIN_BATCH_ROWS), MAX_BATCH_ROWS)
    if tracks.height < 2 * size:
        return [tracks]
    starts = bounds(tracks)
    cuts = starts[np.searchsorted(starts, [*range(0, tracks.height, size), tracks.height])]
    return [tracks[start:end] for start, end in pairwise(cuts.tolist()) if start < end]
