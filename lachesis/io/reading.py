"""Reading files of any format as one stream of fixes, with any sensors' samples beside it."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

import polars as pl

from lachesis.errors import InputError
from lachesis.io import formats
from lachesis.io.files import File, Meter, Sources, gather
from lachesis.io.questions import Answers, NeedsInput
from lachesis.io.report import LOOKALIKES, FileReport, Report
from lachesis.io.rows import asking, deployments
from lachesis.io.rows.interpreter import Interpreter
from lachesis.io.rows.names import lookalikes
from lachesis.io.rows.table import TAKEOUT, NotATrack, Table, columns_of
from lachesis.io.rows.tally import Tally
from lachesis.io.sensors import channels, recognising
from lachesis.io.sensors.recording import Recording
from lachesis.progress import Progress, silent
from lachesis.tables.deployments import DEPLOYMENTS
from lachesis.tables.fixes import OPTIONAL, REQUIRED
from lachesis.wording import counted

BATCH_ROWS = 500_000
BATCH_BYTES = 64 * 1024**2
# A recording is worked on this many rows at a time, which keeps its temporaries small.
SAMPLE_ROWS = 100_000
NAMED_FILES = 5


class Piece(NamedTuple):
    fixes: pl.DataFrame
    samples: pl.DataFrame | None = None


class Reading:
    """Iterate once for batches of fixes in file order. Then see `report` and `deployments`.

    `answers` hold for every file, and `by_layout` for files of one layout. Where both answer a
    question, `answers` win: they were given for these files, and the others may be remembered
    from earlier ones. With `extras=False`, the user's own columns are left out.

    `take_samples` is handed sensors' samples as they are read, each with its `device`, and with
    only the columns that were recorded. Without it they are only counted, and raise no question.
    """

    def __init__(
        self,
        sources: Sources | Table,
        answers: Answers | None = None,
        by_layout: Mapping[str, Answers] | None = None,
        progress: Progress = silent,
        *,
        extras: bool = True,
        take_samples: Callable[[pl.DataFrame], object] | None = None,
    ) -> None:
        self.report = Report()
        self.deployments = DEPLOYMENTS.to_frame()
        self.took_timezone = False  # whether any fix's time needed the answer
        self._sources, self._progress, self._extras = sources, progress, extras
        self._answers, self._by_layout = answers or Answers(), by_layout or {}
        self._take_samples = take_samples
        self._meter = Meter()
        self._passed_over: list[tuple[str, NotATrack]] = []
        self._empty: list[str] = []
        self._explained: set[str] = set()
        self._columns_fit = False
        self._types: dict[str, pl.DataType] = {**REQUIRED, **OPTIONAL}

    def __iter__(self) -> Iterator[pl.DataFrame]:
        waiting: list[pl.DataFrame] = []
        subjects: set[str] = set()
        rows = size = 0.0
        for fixes, samples in self.pieces():
            if samples is not None and len(samples) and self._take_samples:
                self._take_samples(samples)
            if not len(fixes):
                continue
            subjects.update(fixes["subject"].unique().drop_nulls())
            waiting.append(self._typed_alike(fixes))
            rows, size = rows + len(fixes), size + fixes.estimated_size()
            if rows >= BATCH_ROWS or size >= BATCH_BYTES:
                yield self._batch(waiting)
                rows = size = 0
        self.conclude()
        for one, other in islice(lookalikes(subjects), NAMED_FILES):
            self.report.note(f"{one!r} and {other!r} {LOOKALIKES}")
        if waiting:
            yield self._batch(waiting)
        self._progress(1, f"Read {counted(self.report.rows, 'row')}")

    def pieces(self, layout: str | None = None) -> Generator[Piece, None, None]:
        """What each chunk of rows gives, in every table or in those of one layout."""
        if isinstance(self._sources, Table):
            yield from self._read(self._sources, self._sources.read(), None, layout)
            return
        for file, tables in formats.opened(gather(self._sources, self._meter)):
            self._at(file)
            with self._passing_over(file.name, file.found):
                for table in tables:
                    with (
                        self._passing_over(table.name, table.one_of_several),
                        closing(table.read()) as chunks,  # so that no thread reads on
                    ):
                        yield from self._read(table, chunks, file, layout)

    def _at(self, file: File | None) -> None:
        if file:
            self._progress(self._meter.share, f"Reading {file.location.name}")

    @contextmanager
    def _passing_over(self, name: str, allowed: bool) -> Iterator[None]:
        try:
            yield
        except NotATrack as error:
            if not allowed:
                raise
            self._passed_over.append((name, error.with_traceback(None)))

    def _read(
        self,
        table: Table,
        chunks: Iterator[pl.DataFrame],
        file: File | None,
        only_layout: str | None,
    ) -> Iterator[Piece]:
        if (first := next(chunks, None)) is None:
            self._account(Tally(table))
            return
        layout = asking.layout_of(table, first)
        if only_layout not in (None, layout):
            return
        answers = self._answers_for(layout, columns_of(first))
        if not table.roles and (roles := deployments.recognise(first)):
            found = deployments.read(table, roles, answers, layout)
            self.deployments = pl.concat([self.deployments, found])
            self.report.add_file(FileReport(name=table.name, format="Deployments", columns=roles))
            self.report.note(f"{table.name} lists {counted(len(found), 'deployment')}.")
            return
        reader: Recording | Interpreter
        chunks = chain([first], chunks)
        if sensed := recognising.recognise(table, first, layout, answers):
            reader = Recording(table, sensed, layout, answers, bool(self._take_samples))
            chunks = (rows for chunk in chunks for rows in chunk.iter_slices(SAMPLE_ROWS))
        else:
            reader = Interpreter(table, first, layout, _without_sensors(answers))
        for chunk in chunks:
            read = reader.read(chunk, self._extras)
            yield Piece(*read) if isinstance(read, tuple) else Piece(read)
            self._at(file)
        for note in reader.finish() if isinstance(reader, Recording) else ():
            self.report.note(note)
        self.took_timezone |= reader.clock.zone_is_open and bool(reader.clock.used_zone)
        lent = reader.names.lent_by_file and file and table.device in (file.stem, TAKEOUT)
        if lent or reader.names.has_no_column:
            reader.tally.report.named_after_file = table.device
        self._account(reader.tally)

    def _answers_for(self, layout: str, header: list[str]) -> Answers:
        """Columns count as an answer only for a table that has them."""
        spelled = (
            {"": ""} | {name.lower(): name for name in header} | {name: name for name in header}
        )
        merged: dict[str, Any] = {}
        for answers in filter(None, (self._by_layout.get(layout), self._answers)):
            given = {key: value for key, value in answers if value}
            columns = {
                role: spelled.get(name, spelled.get(name.lower()))
                for role, name in given.pop("columns", {}).items()
            }
            if columns and None not in columns.values():
                given["columns"] = merged.get("columns", {}) | columns
                self._columns_fit |= answers is self._answers
            merged |= given
        return self._answers.model_copy(update={"columns": None} | merged)

    def _account(self, tally: Tally) -> None:
        tally.check()
        self.report.add_file(tally.report)
        if not tally.report.kept:
            self._empty.append(tally.why_empty())
            return
        if tally.table.note:
            self.report.note(f"{tally.table.name} {tally.table.note}.")
        for reason, example in tally.examples.items():
            if reason not in self._explained:
                self._explained.add(reason)
                self.report.note(f"{example} Such rows are skipped.")

    def conclude(self) -> None:
        """Refuse a reading that gave nothing, or note what it passed over."""
        if not self.report.kept:
            errors = [error for _, error in self._passed_over]
            if asked := next((error for error in errors if isinstance(error, NeedsInput)), None):
                if not len(self.deployments):
                    raise asked
            elif self._empty or not len(self.deployments):
                causes = [*self._empty, *map(str, errors), "There are no files to read."]
                raise InputError(causes[0])
        elif not (self.report.fixes or self.report.samples or len(self.deployments)):
            raise InputError(
                " ".join(["There are no fixes or samples to read.", *self.report.notes])
            )
        if self._answers.columns and not self._columns_fit:
            missing = ", ".join(filter(None, self._answers.columns.values()))
            raise InputError(f"No file has all the columns that were named: {missing}.")
        for sentence in self._empty[:NAMED_FILES]:
            self.report.note(sentence)
        if len(self._empty) > NAMED_FILES:
            self.report.note(f"In all, {len(self._empty):,} files hold nothing usable.")
        if names := [name for name, _ in self._passed_over]:
            more = f" and {len(names) - NAMED_FILES:,} more" if len(names) > NAMED_FILES else ""
            self.report.note(f"Not read as tracks: {', '.join(names[:NAMED_FILES])}{more}.")

    def _typed_alike(self, fixes: pl.DataFrame) -> pl.DataFrame:
        """Keep each of the user's columns to one type, though files may disagree."""
        for name, dtype in fixes.schema.items():
            if (earlier := self._types.setdefault(name, dtype)) == dtype:
                continue
            if earlier == pl.String and dtype != pl.Duration:
                fixes = fixes.with_columns(fixes[name].cast(pl.String))
            else:
                fixes = fixes.rename({name: f"{name} ({dtype})"})
        return fixes

    def _batch(self, waiting: list[pl.DataFrame]) -> pl.DataFrame:
        batch = pl.concat(waiting, how="diagonal")
        waiting.clear()
        known = [name for name in (*REQUIRED, *OPTIONAL) if name in batch]
        return batch[known + [name for name in batch.columns if name not in known]]


def _without_sensors(answers: Answers) -> Answers:
    """So that accelerations too far apart to be samples stay among the user's own columns."""
    if not answers.columns:
        return answers
    columns = {role: name for role, name in answers.columns.items() if role not in channels.ROLES}
    return answers.model_copy(update={"columns": columns})
