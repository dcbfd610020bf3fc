"""Tables of field checks, and of categories' activities."""

from dataclasses import dataclass

import polars as pl
from pydantic import ValidationError

from lachesis.activities.tables import CATEGORIES, CHECKS
from lachesis.errors import InputError, ParamError
from lachesis.io.files import Sources
from lachesis.io.layers import sheets
from lachesis.io.questions import Answers
from lachesis.io.rows import asking, cells, headings, times, zones
from lachesis.io.rows.clock import Clock
from lachesis.io.rows.table import LINE, Table, columns_of

ACTIVITY = """activity activitytype behaviour behavior finding findings found result outcome label
    sitetype clustertype category class type kill killyn iskill"""
FIRST = "first firstfix firsttime firstdate clusterstart clusstart arrival"
LAST = "last lastfix lasttime lastdate clusterend clusend departure"
# In a column called "kill", these answer whether there was one.
KILLS = dict.fromkeys(("1", "1.0", "y", "yes", "t", "true"), "kill")
KILLS |= dict.fromkeys(("0", "0.0", "n", "no", "f", "false"), "no kill")


@dataclass(frozen=True)
class Findings:
    """What a table of subjects and times says of them. By default, what was found at a stop."""

    headers: str = ACTIVITY
    needs: str = "Checks need a CSV or xlsx table with the columns subject, time and activity."

    def is_header(self, names: list[str]) -> bool:
        return bool(_subjects(names) and _starts(names) and sheets.spelled(names, self.headers))

    def values(self, name: str, rows: pl.DataFrame, column: str, end: pl.Series) -> pl.Series:
        """What each row says, or null if it is to be left out."""
        is_kill = "kill" in cells.spelling(column)
        return rows[column].str.to_lowercase().replace(KILLS) if is_kill else rows[column]


ACTIVITIES = Findings()


def read_checks(
    source: Sources,
    timezone: str | None = None,
    date_order: str | None = None,
    of: Findings = ACTIVITIES,
) -> pl.DataFrame:
    """A table of `CHECKS`, with subjects by name. Rows with no activity are not yet checked.

    Raises `NeedsInput` if times have no zone, or dates no certain order, and none is given.
    """
    return pl.concat(as_checks(*sheet, timezone, date_order, of) for sheet in sheets_of(source, of))


def sheets_of(source: Sources, of: Findings = ACTIVITIES) -> list[tuple[str, pl.DataFrame]]:
    """Each table of findings as text, with its file's name."""
    found = [
        (file.name, rows)
        for file, tables in sheets.files_in(source)
        for _, rows in sheets.sheets(file, tables, of.is_header)
    ]
    if not found:
        raise InputError(of.needs)
    return found


def read_categories(source: Sources) -> pl.DataFrame:
    def named(names: list[str]) -> list[str]:
        return [name for role in CATEGORIES for name in sheets.spelled(names, role)[:1]]

    found = [
        pl.DataFrame(dict(zip(CATEGORIES, rows[named(rows.columns)], strict=True))).drop_nulls()
        for file, tables in sheets.files_in(source)
        for _, rows in sheets.sheets(file, tables, lambda names: len(named(names)) == 2)
    ]
    if not found:
        raise InputError("Categories need a CSV file with the columns category and activity.")
    return pl.concat(found)


def as_checks(
    name: str,
    rows: pl.DataFrame,
    timezone: str | None = None,
    date_order: str | None = None,
    of: Findings = ACTIVITIES,
) -> pl.DataFrame:
    """From cells as text, with each row's `LINE`."""
    try:
        answers = Answers.model_validate({"timezone": timezone, "date_order": date_order})
    except ValidationError as invalid:
        raise ParamError.explaining(invalid) from None
    names = columns_of(rows)
    if not of.is_header(names):
        raise InputError(of.needs)
    finding = sheets.spelled(names, of.headers)[0]
    if (rows := rows.drop_nulls(finding)).is_empty():
        return CHECKS.to_frame()
    subjects = cells.names(rows[_subjects(names)[0]]).cast(pl.String)
    refuse(name, rows, subjects.is_null(), "there is no subject")
    start, end = _times(name, rows, answers)
    refuse(name, rows, start.is_null(), "there is no time")
    refuse(name, rows, end < start, "the end is before the start")
    read = (subjects, start, end, of.values(name, rows, finding, end))
    return pl.DataFrame(dict(zip(CHECKS, read, strict=True)), CHECKS).drop_nulls("activity")


def _subjects(names: list[str]) -> list[str]:
    return (
        headings.named(names, "subject")
        + sheets.spelled(names, "name id")
        + headings.named(names, "device")
    )


def _starts(names: list[str]) -> list[str]:
    starts = headings.named(names, "start") + sheets.spelled(names, FIRST)
    return starts + headings.named(names, "time")


def _times(name: str, rows: pl.DataFrame, answers: Answers) -> tuple[pl.Series, pl.Series]:
    names = columns_of(rows)
    starts = _time_columns(name, rows, _starts(names), None)
    if not starts:
        refuse(name, rows, rows[LINE] > 0, f"{rows[_starts(names)[0]][0]!r} is not a date and time")
    ends = headings.named(names, "end") + sheets.spelled(names, LAST)
    ends = [each for each in ends if rows[each].count()]
    roles = [
        starts,
        _time_columns(name, rows, ends, starts.get("date")) or {"time": next(iter(ends), "")},
    ]
    written = [times.joined(rows, each) for each in roles if each["time"]]

    table = Table(name, "checks", "", lambda: iter([rows]))
    clock = Clock(table, names, list(starts.values()), answers, lambda: iter(written))
    parsed, questions = clock.parse(pl.concat(each.alias("time") for each in written))
    if parsed["local"].count() and not clock.zone:
        questions.append(asking.which_zone(written[0], None))
    if questions:
        raise asking.needs_input(table, rows, asking.layout_of(table, rows), questions)
    utc = parsed["utc"].fill_null(zones.to_utc(parsed["local"], clock.zone or "UTC", "earliest"))
    start, end = utc[: len(rows)], utc[len(rows) :].extend_constant(None, 2 * len(rows) - len(utc))
    for text, time in zip(written, (start, end), strict=False):
        if (bad := text.is_not_null() & time.is_null()).any():
            refuse(name, rows, bad, f"{text.filter(bad)[0][:40]!r} is not a date and time")
    return start, end


def _time_columns(
    name: str, rows: pl.DataFrame, names: list[str], date: str | None
) -> dict[str, str]:
    """The best of these columns for a date and a time of day, by role."""
    kinds = {times.kind_of(rows[each]): each for each in reversed(names)}
    if whole := kinds.get("datetime") or kinds.get("epoch") or kinds.get("serial"):
        return {"time": whole}
    if "clock" in kinds and (date := kinds.get("date", date)):
        return {"date": date, "time": kinds["clock"]}
    if "date" in kinds and not rows[kinds["date"]].str.contains(":").any():
        raise InputError(
            f"{name}: {kinds['date']} has no time of day, which is needed to find the stop."
        )
    return {"time": kinds["date"]} if "date" in kinds else {}


def refuse(name: str, rows: pl.DataFrame, faulty: pl.Series, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{name}, row {rows[LINE].filter(faulty)[0]}: {fault}.")
