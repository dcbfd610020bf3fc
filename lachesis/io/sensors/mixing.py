"""Asking before several subjects' samples, or several recordings on one stopwatch, become one."""

import polars as pl

from lachesis.errors import InputError
from lachesis.io.questions import Question
from lachesis.io.rows import asking, attributes, cells, doubts, headings
from lachesis.io.rows.table import LINE, Table
from lachesis.io.sensors.recognising import Layout
from lachesis.io.sensors.stream import SECOND_US

PEOPLE = ("driver", "rider", "volunteer")
# A name that tells recordings apart stands on at least this many rows.
LEAST_ROWS = 20


def asked(
    table: Table, found: Layout, chunk: pl.DataFrame, rows: pl.DataFrame, answered: bool
) -> list[Question]:
    """`rows` has each row's subject, device and time. `answered` says that columns were chosen."""
    others = attributes.unused(chunk, found.roles)

    def names_recordings(name: str) -> bool:
        names = {*chunk[name].unique(), *found.sample.get_column(name, default=[])[:1]} - {None}
        return not answered and 1 < len(names) <= len(chunk) / LEAST_ROWS

    if not found.timing.has_date and len(at := _restarts(rows)):
        changing = (
            name for name in others if chunk[name][at].ne_missing(chunk[name][at - 1]).all()
        )
        suspects = filter(names_recordings, changing)
        if not (suspect := min(suspects, key=lambda name: chunk[name].n_unique(), default=None)):
            raise InputError(
                f"{table.place(chunk[LINE][at[0]])}: the time goes back, and has no date. "
                "If a new recording starts here, give each in a file of its own."
            )
    elif {"subject", "device"} & found.roles.keys():
        return []
    else:
        ids = (n for n in others if headings.is_identifier(n) or cells.spelling(n) in PEOPLE)
        if not (suspect := next(filter(names_recordings, ids), None)):
            return []
    text, roles = doubts.other_subject(suspect, found.roles)
    return [asking.which_columns(text, chunk, roles)]


def _restarts(rows: pl.DataFrame) -> pl.Series:
    """The rows at which a clock runs against its own direction."""
    step = pl.col("time").to_physical().forward_fill().diff().over("subject", "device")
    back = step * step.sign().sum().sign() < -SECOND_US
    return rows.select(back.arg_true()).to_series()
