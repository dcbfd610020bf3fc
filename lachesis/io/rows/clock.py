"""How one table tells the time: its order of day and month, and its zone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import polars as pl

from lachesis.io.questions import Answers, Question
from lachesis.io.rows import asking, cells, headings, orders, times, zones
from lachesis.io.rows.table import Table


class Clock:
    """`whole` gives all the table's times, for when the first rows cannot settle the order."""

    def __init__(
        self,
        table: Table,
        header: Iterable[str],
        time_columns: list[str],
        answers: Answers,
        whole: Callable[[], Iterator[pl.Series]],
        dense: bool = False,
    ) -> None:
        stated = [table.zone, *map(zones.zone_in_header, reversed(time_columns))]
        local = any({"local", "lmt"} & set(cells.words(name)) for name in time_columns)
        if headings.is_movebank(header) and not local:
            stated.append("UTC")
        self.zone = next(filter(None, stated), answers.timezone)
        self.zone_is_open = not any(stated)
        self.order: str | None = None
        self.used_zone: str | None = None
        self._answered_order = answers.date_order
        self._whole, self._dense = whole, dense
        self._settled = False

    def parse(self, written: pl.Series) -> tuple[pl.DataFrame, list[Question]]:
        """Like `times.parse`. If it has to ask for the order, it goes on with a possible one."""
        questions = []
        if not self._settled and written.count():
            self._settled = True
            if times.needs_order(written):
                left = orders.possible(chain([written], self._whole()), self._dense)
                self.order = self._answered_order if self._answered_order in left else left[0]
                if len(left) > 1 and self.order != self._answered_order:
                    questions.append(asking.which_order(written, left))
        parsed = times.parse(written, self.order)
        if parsed["local"].count():
            self.used_zone = self.zone
        return parsed, questions
