"""The one reader of stored fixes: it merges uploads, applies deployments and drops duplicates."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import F, QuerySet

from apps.projects.models import Project
from apps.tracks.chunks import read_chunks
from apps.tracks.models import Chunk, Series
from lachesis.tables.deployments import DEPLOYMENTS, deploy
from lachesis.tables.fixes import REQUIRED, TIME
from lachesis.tables.marks import MARKS, apply_marks
from lachesis.tables.tracks import arrange

BATCH_FIXES = 1_000_000

_SERIES = pl.Schema(
    {"series": pl.Int64(), "device": pl.String(), "subject": pl.String(), "name": pl.String()}
)
_CHUNKS = pl.Schema(
    {
        "id": pl.Int64(),
        "series": pl.Int64(),
        "start": TIME,
        "end": TIME,
        "fixes": pl.Int64(),
        "layout": pl.Int64(),
    }
)


def table(rows: QuerySet[Any], schema: pl.Schema, **sources: str) -> pl.DataFrame:
    """Query a few thousand rows into a table. A column's field has its name unless given."""
    values = rows.values_list(*(sources.get(name, name) for name in schema))
    plain = [[str(cell) if isinstance(cell, UUID) else cell for cell in row] for row in values]
    return pl.DataFrame(plain, schema, orient="row")


def deployments_of(project: Project, subject: str = "subject") -> pl.DataFrame:
    return table(
        project.deployments.in_force(), DEPLOYMENTS, device="device__name", subject=subject
    )


class FixStore:
    """A project's fixes as arranged tracks, in which `subject` is the subject's id, as text.

    Where two uploads hold the same fix, the later one's values count, in the columns that it has.
    Live fixes rank below any upload's.
    """

    def __init__(self, project: Project, *, extras: bool = False) -> None:
        self.project, self.extras = project, extras
        self.deployments = deployments_of(project)
        self.marks = table(project.marks.all(), MARKS)
        series = Series.objects.filter(device__project=project)
        self.series = table(series, _SERIES, series="id", device="device__name")
        # The series that may hold each subject's fixes. Null stands for the undeployed.
        self.sources = pl.concat(
            [
                self.series.select("subject", "series"),
                self.deployments.join(self.series.drop("subject"), "device")["subject", "series"],
            ]
        ).unique()

    def read(
        self,
        subjects: Collection[UUID | str | None],
        start: datetime | None = None,
        end: datetime | None = None,
    ) -> pl.DataFrame:
        """All the subjects' fixes from `start` up to, but not at, `end`."""
        while True:
            chunks = self._chunks(subjects, start, end)
            fixes, series = read_chunks(chunks["id"].to_list(), extras=self.extras)
            # If not, a chunk of live fixes gave way to a fuller one between the two queries.
            if fixes.height == chunks["fixes"].sum():
                break
        wanted = _among(subjects)
        if start:
            wanted &= pl.col("time") >= start
        if end:
            wanted &= pl.col("time") < end
        fixes = self.labelled(fixes, series).filter(wanted)
        return self.arranged(fixes, mixed=chunks["layout"].n_unique() > 1)

    def batches(
        self, subjects: Collection[UUID | str | None], since: datetime | None = None
    ) -> Iterator[list[str | None]]:
        """Group subjects, in order. A group has a modest number of fixes, or one subject."""
        sizes = dict(
            self.sources.join(self._chunks(subjects, since), "series")
            .group_by("subject")
            .agg(pl.sum("fixes"))
            .iter_rows()
        )
        batch: list[str | None] = []
        total = 0
        for subject in _texts(subjects):
            size = sizes.get(subject, 0)
            if batch and total + size > BATCH_FIXES:
                yield batch
                batch, total = [], 0
            batch.append(subject)
            total += size
        if batch:
            yield batch

    def stream(
        self, subjects: Collection[UUID | str | None], since: datetime | None = None
    ) -> Iterator[pl.DataFrame]:
        """Like `read`, in pieces of bounded size, even where one subject is larger than that."""
        for batch in self.batches(subjects, since):
            cuts = _cuts(self._chunks(batch, since)) if len(batch) == 1 else []
            later = [cut for cut in cuts if not since or cut > since]
            for start, end in pairwise([since, *later, None]):
                yield self.read(batch, start, end)

    def columns(self) -> pl.Schema:
        """Every column that any of the project's fixes has."""
        chunks = Chunk.objects.filter(series__device__project=self.project)
        samples = chunks.order_by("layout", "id").distinct("layout").values_list("pk", flat=True)
        fixes = self.labelled(*read_chunks(list(samples), extras=self.extras))
        return self.arranged(fixes.clear()).schema

    def labelled(self, fixes: pl.DataFrame, series: pl.Series) -> pl.DataFrame:
        """Give fixes their `subject` and `device`, and flag those outside their deployments."""
        labels = self.series.sort("series").select(
            "series",
            pl.col("subject", "device").cast(pl.Categorical),
            named=(pl.col("name") != "") & (pl.col("name") != pl.col("device")),
        )
        labels = labels.drop("series")[labels["series"].search_sorted(series)]
        fixes = pl.DataFrame([labels["subject"], *fixes, labels["device"]])
        return deploy(fixes, self.deployments, pl.lit(labels["named"]))

    def arranged(self, fixes: pl.DataFrame, *, mixed: bool = False) -> pl.DataFrame:
        """Make labelled fixes into tracks. If `mixed`, duplicates fill each other's nulls."""
        tracks = arrange(fixes)
        if tracks.height < fixes.height and mixed:
            tracks = arrange(fixes.group_by(REQUIRED.names()).agg(pl.all().drop_nulls().first()))
        return apply_marks(tracks, self.marks)

    def _chunks(
        self,
        subjects: Collection[UUID | str | None],
        start: datetime | None = None,
        end: datetime | None = None,
    ) -> pl.DataFrame:
        series = self.sources.filter(_among(subjects))["series"].unique().to_list()
        chunks = Chunk.objects.filter(series__in=series)
        if start:
            chunks = chunks.filter(end__gte=start)
        if end:
            chunks = chunks.filter(start__lt=end)
        return table(chunks.order_by(F("upload__created").desc(nulls_last=True), "id"), _CHUNKS)


def _cuts(chunks: pl.DataFrame) -> list[datetime]:
    """Times that divide the chunks' fixes into pieces of about a batch each."""
    piece = pl.col("fixes").cum_sum() // BATCH_FIXES
    return chunks.sort("start").filter(piece.diff() > 0)["start"].to_list()


def _texts(subjects: Iterable[UUID | str | None]) -> list[str | None]:
    return [None if subject is None else str(subject) for subject in subjects]


def _among(subjects: Iterable[UUID | str | None]) -> pl.Expr:
    return pl.col("subject").is_in(
        pl.Series(_texts(subjects), dtype=pl.String).implode(), nulls_equal=True
    )
