"""The files that a user gives, alone or in folders, and how far they have been read."""

import errno
import os
import posixpath
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from isal import igzip, isal_zlib

from lachesis.errors import InputError
from lachesis.io import limits

HEAD_BYTES = 16_384
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
DAMAGE: tuple[Any, ...] = (
    UnicodeDecodeError,
    NotImplementedError,
    EOFError,
    zlib.error,
    LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    igzip.BadGzipFile,
    isal_zlib.error,
)


class Source(NamedTuple):
    """A file on disk that its owner knows by another name."""

    path: Path
    name: str


Sources = Source | str | os.PathLike[str] | Sequence[Source | str | os.PathLike[str]]


@dataclass
class Meter:
    """How far a reading has come, and how much more it may unpack."""

    share: float = 0.0
    files_left: int = 0
    bytes_left: int = 0

    def spend(self, name: str, *, files: int = 0, size: int = 0) -> None:
        self.files_left -= files
        self.bytes_left -= size
        if self.files_left < 0:
            raise InputError(f"{name} holds more than the limit of {limits.MAX_FILES:,} files.")
        if self.bytes_left < 0:
            raise InputError(
                f"{name} unpacks to more than the limit: {limits.MAX_PACKING_RATIO} times its "
                f"size, and {limits.MAX_UNPACKED_BYTES // limits.GB} GB at most."
            )


@dataclass
class Stream:
    """Bytes that report how many of them have been read."""

    raw: Any
    moved: Callable[[int], None]
    position: int = 0

    def read(self, size: int = -1, /) -> bytes:
        data: bytes = self.raw.read(size)
        self.position += len(data)
        self.moved(self.position)
        return data

    def seekable(self) -> bool:
        return False

    def readinto(self, buffer: memoryview, /) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class File:
    name: str  # as its owner would write it
    location: PurePosixPath  # the same, with all the folders above it
    size: int
    opener: Callable[[], AbstractContextManager[Any]]
    meter: Meter
    path: Path | None = None
    found: bool = False  # in a folder or archive, rather than named by the user
    compressed: bool = False
    stem: str = ""
    archive: "File | None" = field(default=None, repr=False)
    span: tuple[float, float] = (0, 0)
    siblings: dict[str, "File"] = field(default_factory=dict, repr=False)
    neighbours: list["File"] = field(default_factory=list, repr=False)  # siblings in its folder

    @cached_property
    def suffix(self) -> str:
        return self.location.suffix.lower()

    @property
    def folder(self) -> str:
        """The name of the folder that it lies in, or the stem of the archive that is its folder."""
        if self.archive and self.archive.location == self.location.parent:
            return self.archive.stem
        return self.location.parent.name or self.stem

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    def sibling(self, location: PurePosixPath) -> "File | None":
        """Another of the files that were given with this one."""
        return self.siblings.get(str(location).lower())

    @contextmanager
    def open(self) -> Iterator[Stream]:
        with explained(self.name), self.opener() as raw:
            yield Stream(raw, self._moved)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The file itself or a copy, for readers that jump about in it."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            yield self.copy_to(Path(folder, "unpacked"))

    def copy_to(self, path: Path) -> Path:
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path

    def reached(self, share: float) -> None:
        start, end = self.span
        self.meter.share = max(self.meter.share, start + min(share, 1) * (end - start))

    def _moved(self, position: int) -> None:
        if self.size:
            self.reached(position / self.size)


@contextmanager
def explained(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError(f"{name} is cut short or damaged ({error}).") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:  # which is no fault of the file
            raise
        raise InputError(f"{name} cannot be opened: {error.strerror or error}.") from error


def gather(sources: Sources, meter: Meter) -> list[File]:
    """The files that were named, and those in the folders that were named."""
    single = isinstance(sources, Source | str | os.PathLike)
    files = []
    for source in [sources] if single else sources:  # type: ignore[union-attr]
        if isinstance(source, Source):
            path, name, location = Path(source.path), source.name, PurePosixPath(source.name)
        else:
            path = Path(source)  # type: ignore[arg-type]
            name, location = str(path), PurePosixPath(os.path.normpath(path.absolute()))
        found = path.is_dir()
        for each, inner in _walk(path) if found else [(path, "")]:
            label = posixpath.join(name, inner).removeprefix("./") if found else name
            with explained(label):
                about = each.stat()
            if not stat.S_ISREG(about.st_mode):
                raise InputError(f"{label} is a pipe or a device. Save it as a file first.")
            opener = partial(each.open, "rb")
            files.append(File(label, location / inner, about.st_size, opener, meter, each, found))
    allowed = limits.MAX_PACKING_RATIO * sum(file.size for file in files)
    meter.bytes_left = min(max(allowed, limits.ALWAYS_UNPACKED_BYTES), limits.MAX_UNPACKED_BYTES)
    meter.files_left = limits.MAX_FILES
    meter.spend("The folder", files=len(files))
    return introduce(files, (0, 1))


def _walk(folder: Path, above: str = "") -> Iterator[tuple[Path, str]]:
    """Each file, with its name inside the top folder."""
    with explained(str(folder)), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(folder / entry.name, f"{above}{entry.name}/")
        elif entry.is_file(follow_symlinks=False) or (folder / entry.name).is_file():
            yield folder / entry.name, above + entry.name


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) and name not in (".", "..")


def introduce(files: list[File], span: tuple[float, float]) -> list[File]:
    """Tell each file its siblings, its part of the progress, and a stem of its own."""
    siblings = {str(file.location).lower(): file for file in files}
    by_folder: dict[PurePosixPath, list[File]] = {}
    for file in files:
        file.stem = _stem(file.location)
        file.neighbours = by_folder.setdefault(file.location.parent, [])
        file.neighbours.append(file)
    folders = Counter(stem for some in by_folder.values() for stem in {file.stem for file in some})
    start, end = span
    per_byte = (end - start) / (sum(file.size for file in files) or 1)
    for file in files:
        file.siblings, file.span = siblings, (start, start + file.size * per_byte)
        start = file.span[1]
        if folders[file.stem] > 1:  # anna/track.gpx and ben/track.gpx are two people
            file.stem = f"{file.location.parent.name}/{file.stem}"
    return files


def _stem(location: PurePosixPath) -> str:
    if location.parent.suffix.lower() == ".kmz":  # whose content is always doc.kml
        return location.parent.stem
    compressed = location.suffix.lower() in COMPRESSED_SUFFIXES
    return PurePosixPath(location.stem).stem if compressed else location.stem
