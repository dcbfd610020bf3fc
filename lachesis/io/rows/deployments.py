"""Tables that say which device was on which subject, and when."""

from datetime import timedelta

import polars as pl

from lachesis.errors import InputError
from lachesis.io.questions import Answers
from lachesis.io.rows import asking, cells, headings, times, zones
from lachesis.io.rows.clock import Clock
from lachesis.io.rows.table import LINE, Roles, Table, columns_of
from lachesis.tables.deployments import DEPLOYMENTS


def recognise(chunk: pl.DataFrame) -> Roles | None:
    header = columns_of(chunk)
    roles = {role: names[0] for role in DEPLOYMENTS if (names := headings.named(header, role))}
    for name in header:
        if cells.spelling(name) in ("name", "id"):
            roles.setdefault("subject", name)
    dated = "start" in roles or "end" in roles
    movebank = any(cells.spelling(name) in ("deploymentid", "animaltaxon") for name in header)
    if not ({"device", "subject"} <= roles.keys() and (dated or movebank)):
        return None
    # Fixes may carry their deployment on every row.
    rows = chunk[list(set(roles.values()))].drop_nulls(roles["device"])
    return None if headings.named(header, "time") or 2 * rows.n_unique() < len(rows) else roles


def read(table: Table, roles: Roles, answers: Answers, layout: str) -> pl.DataFrame:
    rows = pl.concat(table.read(), how="diagonal_relaxed")
    names = {role: cells.names(rows[roles[role]]).cast(pl.String) for role in ("device", "subject")}
    named = names["device"].is_not_null() & names["subject"].is_not_null()
    rows, found = rows.filter(named), pl.DataFrame(names).filter(named)
    blank = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    ends = [cells.tidy(rows[roles[end]]) if end in roles else blank for end in ("start", "end")]
    written = pl.concat(ends)
    dated = [roles[end] for end in ("start", "end") if end in roles]
    clock = Clock(table, columns_of(rows), dated, answers, lambda: iter(()))
    parsed, questions = clock.parse(written)
    if parsed["local"].count() and not clock.zone:
        questions.append(asking.which_zone(written, None))
    if questions:
        raise asking.needs_input(table, rows, layout, questions)

    whole_days = [False] * len(rows) + [times.kind_of_value(end or "") == "date" for end in ends[1]]
    rest_of_day = pl.Series(whole_days, dtype=pl.Int64) * (
        timedelta(days=1) // timedelta.resolution - 1
    )
    local = parsed["local"] + rest_of_day.cast(pl.Duration("us"))
    moments = parsed["utc"].fill_null(zones.to_utc(local, clock.zone or "UTC", "earliest"))
    for at in (moments.is_null() & written.is_not_null()).arg_true():
        place = table.place(rows[LINE][at % len(rows)])
        raise InputError(f"{place}: {written[at]!r} cannot be read as a date.")
    found = found.with_columns(start=moments.head(len(rows)), end=moments.tail(len(rows)))
    for at in (found["end"] < found["start"]).arg_true():
        raise InputError(f"{table.place(rows[LINE][at])}: the deployment ends before it starts.")
    return found
