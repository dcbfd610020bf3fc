"""How one table tells the time: its order of day and month, and its zone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import polars as pl

from lachesis.errors import InputError
from lachesis.io.questions import Answers, Question
from lachesis.io.tables import asking, cells, columns, times, zones
from lachesis.io.tables.table import LINE, Table


class Clock:
    """`whole` gives all the table's times, for when the first rows cannot settle the order."""

    def __init__(
        self,
        table: Table,
        header: Iterable[str],
        time_columns: list[str],
        answers: Answers,
        whole: Callable[[], Iterator[pl.Series]],
    ) -> None:

        stated = [table.zone, *map(zones.zone_in_header, reversed(time_columns))]
        local = any({"local", "lmt"} & set(cells.words(name)) for name in time_columns)
        if columns.is_movebank(header) and not local:
            stated.append("UTC")
        self.zone = next(filter(None, stated), answers.timezone)
        self.order: str | None = None
        self.used_zone: str | None = None
        self._answered_order = answers.date_order
        self._whole = whole
        self._settled = False

    def parse(self, written: pl.Series) -> tuple[pl.DataFrame, list[Question]]:
        """Like `times.parse`. If it has to ask for the order, it goes on with the likeliest."""
        questions = []
        if not self._settled and written.count():
            self._settled = True
            if times.needs_order(written):
                shown, matters = times.order_shown(chain([written], self._whole()))
                self.order = shown or self._answered_order
                if matters and not self.order:
                    questions.append(asking.which_order(written))
                self.order = self.order or "dmy"
        parsed = times.parse(written, self.order)
        if parsed["local"].count():
            self.used_zone = self.zone
        return parsed, questions


def require_date_and_time(table: Table, chunk: pl.DataFrame, roles: columns.Roles) -> None:
    """Refuse times that have lost their dates, and dates that have lost their times."""
    chunk = chunk.head(1000)
    written = times.joined(chunk, roles)
    kind = times.kind_of(written)
    if kind not in ("clock", "date"):
        return
    at = cells.tidy(written).is_not_null().arg_max() or 0
    said = f"{table.place(chunk[LINE][at])}: the time is {written[at]}"
    advice = "use the original file from the device."
    if kind == "clock":
        raise InputError(
            f"{said}, with no date. If a spreadsheet saved this file, the date is lost: {advice}"
        )
    who = {role: chunk[name] for role, name in roles.items() if role in ("subject", "device")}
    days = pl.DataFrame({"day": written, **who}).drop_nulls("day")
    if days.n_unique() < 0.75 * len(days):
        raise InputError(
            f"{said}, with no time of day, and dates repeat. If a spreadsheet saved this file, "
            f"the times are lost: {advice}"
        )
