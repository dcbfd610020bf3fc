"""Whose each row is: its subject and its device."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from lachesis.io.rows import cells
from lachesis.io.rows.table import Table


class Names:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.has_no_column = False
        self.lent_by_file = False  # to rows that name no subject or device
        self._has_subjects: bool | None = None

    def of(self, chunk: pl.DataFrame, roles: Mapping[str, str]) -> tuple[pl.Series, pl.Series]:
        named = {
            role: cells.names(chunk[roles[role]]) for role in ("device", "subject") if role in roles
        }
        self.has_no_column |= not named
        subject = named.get("subject")
        if subject is not None and self._has_subjects is None:
            whole = self.table.column(roles["subject"])
            self._has_subjects = subject.count() > 0 or any(map(cells.filled, whole))
        device = next(iter(named.values()), None)
        if device is None or device.has_nulls():
            self.lent_by_file |= not self._has_subjects
            file = pl.repeat(self.table.device, len(chunk), dtype=pl.Categorical)
            device = pl.select(pl.coalesce(*named.values(), file)).to_series()
        return subject if subject is not None and self._has_subjects else device, device


def lookalikes(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs that may be one name typed in two ways, such as Ada and ada."""
    first: dict[str, str] = {}
    for name in sorted(names):
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
        if first.setdefault(plain, name) != name:
            yield first[plain], name
