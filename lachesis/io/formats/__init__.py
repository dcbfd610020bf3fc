"""The formats. Each module here registers a reader, which gives the tables in a file."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from lachesis.errors import InputError
from lachesis.io import archives, limits
from lachesis.io.files import File
from lachesis.io.rows.table import NotATrack, Table

Reader = Callable[[File], Iterator[Table]]

# Readers are tried in this order.
BY_NAME, BY_CONTENT, LAST_RESORT = range(3)


class Format(NamedTuple):
    turn: int
    recognises: Callable[[File], object]
    read: Reader


_registered: list[Format] = []


def reads(
    recognises: Callable[[File], object], turn: int = BY_CONTENT
) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        _registered.append(Format(turn, recognises, read))
        return read

    return register


def opened(files: list[File], depth: int = 0) -> Iterator[tuple[File, Iterator[Table]]]:
    """Each file, unpacked, with its tables. They can be read until the next file is asked for."""
    for file in files:
        read = _reader(file, BY_NAME)
        if read or not archives.is_packed(file):
            yield (
                file,
                (read or _reader(file, BY_CONTENT) or _reader(file, LAST_RESORT) or _unknown)(file),
            )
        elif depth >= limits.MAX_ARCHIVE_DEPTH:
            raise InputError(
                f"{file.name} lies deeper than the limit of {limits.MAX_ARCHIVE_DEPTH} archives."
            )
        else:
            with archives.unpacked(file) as members:
                if not members:
                    yield file, _unknown(file, "is an empty archive")
                elif any(_is_office(file, member) for member in members):
                    yield file, (_reader(file, BY_CONTENT) or _unknown)(file)
                else:
                    yield from opened(members, depth + 1)


def _is_office(archive: File, member: File) -> bool:
    """Office documents are zip archives too."""
    inner = member.name.removeprefix(archive.name)
    return inner in (
        "/[Content_Types].xml",
        "/META-INF/manifest.xml",
    )


def _reader(file: File, turn: int) -> Reader | None:
    return next(
        (each.read for each in _formats() if each.turn == turn and each.recognises(file)), None
    )


def _unknown(file: File, cause: str = "is not a track file in any known format") -> Iterator[Table]:
    yield from ()
    raise NotATrack(f"{file.name} {cause if file.head.strip() else 'is empty'}.")


@cache
def _formats() -> list[Format]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return _registered
