"""What a column's name says by itself."""

import re
from collections.abc import Iterable
from functools import lru_cache

from lachesis.io.rows import cells, spellings
from lachesis.io.sensors.channels import channel

_RANKS = {
    role: {word: rank for rank, word in reversed(list(enumerate(words)))}
    for role, words in {
        **spellings.SPELLINGS,
        **spellings.DEPLOYMENT,
        "time": spellings.TIMES,
    }.items()
}
_KNOWN = {word for ranks in _RANKS.values() for word in ranks}
_KNOWN |= {*spellings.MAYBE_SUBJECT, *spellings.PAIRS}


def is_known(name: str) -> bool:
    return (
        cells.spelling(name) in _KNOWN
        or without_zone(name) in _RANKS["time"]
        or channel(name) is not None
    )


def is_identifier(name: str) -> bool:
    """Whether a name is like that of a column that tells subjects apart."""
    ends_so = cells.words(name)[-1:] in (("id",), ("name",)) or name.endswith("ID")
    return ends_so and not re.search(spellings.NEVER_SUBJECT, cells.spelling(name))


def is_movebank(header: Iterable[str]) -> bool:
    return not spellings.MOVEBANK.isdisjoint(map(cells.spelling, header))


def named(header: Iterable[str], role: str) -> list[str]:
    """The columns whose names suit a role, best first."""
    ranks = _RANKS[role]
    spell = without_zone if role in ("time", "start", "end") else cells.spelling
    return sorted((name for name in header if spell(name) in ranks), key=lambda n: ranks[spell(n)])


@lru_cache(maxsize=4096)
def without_zone(name: str) -> str:
    name = re.sub(r"(?i)[(\[].*[)\]]|(utc|gmt)(\s*[+-][\d:]+)?|lmt|local", " ", name)
    return cells.spelling(name)
