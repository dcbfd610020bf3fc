"""Deciding which rows are fixes, and accounting for the rest."""

from collections.abc import Mapping

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits
from lachesis.io.report import REASONS, UNREADABLE, Counts, FileReport
from lachesis.io.rows import cells, positions, spellings, times, zones
from lachesis.io.rows.table import LINE, SKIP, Table, columns_of

LON, LAT = pl.col("lon"), pl.col("lat")
AT_ZERO = (LON == 0) & (LAT == 0)
LOCATED = ~AT_ZERO & LON.is_not_null() & LAT.is_not_null()
ON_EARTH = LON.is_between(-180, 180) & LAT.is_between(-90, 90)
USABLE = ON_EARTH & ~AT_ZERO & pl.col("time").is_not_null()


class Tally:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.report = FileReport(name=table.name, format=table.format)
        self.examples: dict[str, str] = {}  # the first row skipped for each reason

    def sift(
        self, chunk: pl.DataFrame, fixes: pl.DataFrame, roles: Mapping[str, str], zone: str | None
    ) -> pl.DataFrame:
        """Keep the usable rows of `fixes`, which has a row for each of `chunk`."""
        stated = _stated_reason(chunk, roles)
        usable = USABLE & stated.is_null()
        kept = fixes.select(usable.fill_null(False)).to_series()
        skipped: dict[str, int] = {}
        if not kept.all():
            left = fixes.with_columns(stated=stated).filter(~kept)
            skipped = self._explain_fixes(chunk.filter(~kept), left, roles, zone)
            fixes = fixes.filter(kept)
        self.add(fixes["time"], skipped, fixes=len(fixes))
        return fixes

    def add(self, kept: pl.Series, skipped: dict[str, int], **counts: int) -> None:
        """Count the rows that were kept, given their times, and those that were not."""
        rows, first, last = len(kept) + sum(skipped.values()), kept.min(), kept.max()
        self.report.add(Counts(rows=rows, skipped=skipped, first=first, last=last, **counts))

    def check(self) -> None:
        """Refuse a table that is being misread, rather than keep a part of it."""
        skipped = self.report.skipped
        bad = sum(skipped.get(reason, 0) for reason in UNREADABLE)
        share = bad / (bad + self.report.kept or 1)
        if self.report.kept and bad > limits.MAX_BAD_ROWS and share > limits.MAX_BAD_SHARE:
            worst = max(UNREADABLE, key=lambda reason: skipped.get(reason, 0))
            raise InputError(
                f"{self.examples[worst]} {bad:,} of the {self.report.rows:,} rows cannot be read, "
                "which is too many to skip."
            )

    def why_empty(self) -> str:
        skipped = self.report.skipped
        sought = "samples" if "ax" in self.report.columns else "fixes"
        lack = f"{self.table.name} has no usable {sought}"
        if not skipped:
            return f"{lack}: {self.table.when_empty}."
        reason = max(skipped, key=skipped.__getitem__)
        cause = self.examples[reason].removeprefix(f"{self.table.name}, ")
        if skipped[reason] > 1:
            cause += f" {skipped[reason]:,} rows are like that."
        if reason == "not_gps" and "sensor" in self.report.columns:
            cause += " To take their positions all the same, use --column sensor="
        return f"{lack}: {cause}"

    def _explain_fixes(
        self, chunk: pl.DataFrame, fixes: pl.DataFrame, roles: Mapping[str, str], zone: str | None
    ) -> dict[str, int]:
        x, y = map(cells.tidy, positions.written(chunk, roles))
        when = cells.tidy(times.joined(chunk, roles))
        stated = pl.col("stated")
        tests = {
            "malformed": stated == "malformed",
            "not_gps": stated == "not_gps",
            "no_position": pl.lit(x.is_null() | y.is_null()),
            "zero_position": AT_ZERO,
            "failed_fix": stated == "failed_fix",
            "bad_position": ~ON_EARTH.fill_null(False),
            "no_time": pl.lit(when.is_null()),
            **zones.failures(fixes["local"], zone, pl.lit(True)),
        }
        shown = {"bad_position": "longitude " + x + ", latitude " + y}
        return self.explain(chunk, fixes, tests, roles, when, shown)

    def explain(
        self,
        chunk: pl.DataFrame,
        read: pl.DataFrame,
        tests: Mapping[str, pl.Expr],
        roles: Mapping[str, str],
        when: pl.Series,
        shown: Mapping[str, pl.Series],
    ) -> dict[str, int]:
        """Count rows under the first of the tests that holds for what was `read` from each.

        An example quotes what is `shown` for its reason, or `when` it was written to be.
        """
        reason = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in tests.items())
        rows = read.select(reason=reason, line=chunk[LINE]).with_row_index()
        filler = _is_filler(chunk, self.table.numeric)
        if self.table.has_header and not self.table.roles:
            for line in chunk[LINE].filter(_is_header(chunk, roles) & ~filler):
                raise InputError(
                    f"{self.table.place(line)}: the header is repeated with its columns in another "
                    "order. Give the files that were joined separately."
                )
        rows = rows.filter(~filler)
        for at, name, line in rows.unique("reason", keep="first", maintain_order=True).rows():
            cell = shown[name][at] if name in shown else when[at] if name.endswith("time") else None
            value = f" ({repr(cell[:80])[1:-1]})" if cell else ""
            self.examples.setdefault(name, f"{self.table.place(line)} {REASONS[name]}{value}.")
        return dict(rows["reason"].value_counts(sort=True).rows())


def _stated_reason(chunk: pl.DataFrame, roles: Mapping[str, str]) -> pl.Expr:
    """What the file itself says against each row."""
    reasons = [pl.lit(chunk.get_column(SKIP, default=None), pl.String)]
    for role, patterns, reason in (
        ("sensor", (spellings.NOT_GPS, spellings.GPS_ALL_THE_SAME), "not_gps"),
        ("status", (spellings.FAILED,), "failed_fix"),
    ):
        if role in roles:
            reasons.append(
                pl.when(cells.matches(chunk[roles[role]], *patterns)).then(pl.lit(reason))
            )
    return pl.coalesce(reasons)


def _is_header(chunk: pl.DataFrame, roles: Mapping[str, str]) -> pl.Series:
    """Rows with the names of columns where the time and the position should be."""
    header = columns_of(chunk)
    named = (
        chunk[name].cast(pl.String).str.strip_chars().is_in(header).alias(role)
        for role, name in roles.items()
        if role in ("time", *positions.ROLES)
    )
    moved = (chunk[name].cast(pl.String).str.strip_chars() != name for name in roles.values())
    return pl.select(pl.all_horizontal(named) & pl.any_horizontal(moved)).to_series()


def _is_filler(chunk: pl.DataFrame, numeric: set[str]) -> pl.Series:
    """Empty rows and repeats of the header, which are not rows of data at all."""
    empty = [
        column.str.strip_chars().fill_null("").is_in(["", column.name])
        if column.dtype == pl.String
        else column.is_null() & (column.name in numeric)
        for column in chunk[columns_of(chunk)]
    ]
    blank = pl.DataFrame(empty).select(pl.all_horizontal(pl.all())).to_series()
    return blank & chunk[SKIP].is_null() if SKIP in chunk else blank
