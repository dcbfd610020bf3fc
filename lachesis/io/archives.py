"""The files inside archives and compressed files, unpacked within the limits."""

import bz2
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from isal import igzip, isal_zlib

from lachesis.errors import InputError
from lachesis.io.files import COMPRESSED_SUFFIXES, File, Stream, explained, introduce, is_clutter

# By how each starts.
COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": igzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
ZIP = rb"PK\x03\x04|PK\x05\x06"
TAR = rb"(?s).{257}ustar(\0|  \0)"


class Member(NamedTuple):
    name: str
    size: int
    growth: int  # the bytes that unpacking it adds
    opener: Callable[[], AbstractContextManager[Any]]


def is_packed(file: File) -> bool:
    return any(re.match(start, file.head) for start in (*COMPRESSIONS, ZIP, TAR))


def unpacked(file: File) -> AbstractContextManager[list[File]]:
    """The files in a packed one. They can be read until the context ends."""
    for start, decompress in COMPRESSIONS.items():
        if re.match(start, file.head):
            return nullcontext([_decompressed(file, decompress)])
    return _members(file, _zip_members if re.match(ZIP, file.head) else _tar_members)


def _decompressed(file: File, decompress: Callable[[Any], Any]) -> File:
    charged = 0

    def charge(position: int) -> None:
        nonlocal charged  # Reading a part for a second time costs nothing.
        file.meter.spend(file.name, size=max(0, position - charged))
        charged = max(charged, position)

    @contextmanager
    def opener() -> Iterator[Stream]:
        with file.open() as packed, decompress(packed) as raw:
            yield Stream(raw, charge)

    location = file.location
    if file.suffix in COMPRESSED_SUFFIXES:
        location = location.with_suffix("")
    return replace(file, location=location, size=0, opener=opener, path=None, compressed=True)


@contextmanager
def _members(
    archive: File, listing: Callable[[Path, ExitStack], Iterable[Member]]
) -> Iterator[list[File]]:
    files, meter = [], archive.meter
    with ExitStack() as stack:
        with explained(archive.name):
            path = stack.enter_context(replace(archive, size=0).on_disk())
            for inner, size, growth, opener in listing(path, stack):
                meter.spend(archive.name, files=1, size=growth)
                inner = inner.replace("\\", "/").lstrip("/").removeprefix("./")
                if not (inner.endswith("/") or any(map(is_clutter, inner.split("/")))):
                    where = f"{archive.name}/{inner}", archive.location / inner
                    files.append(File(*where, size, opener, meter, found=True, archive=archive))
        yield introduce(sorted(files, key=lambda file: file.name), archive.span)


def _zip_members(path: Path, stack: ExitStack) -> Iterator[Member]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    for entry in archive.infolist():
        opener = partial(_open_in_zip, archive, entry)
        yield Member(entry.filename, entry.file_size, entry.file_size, opener)


def _open_in_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Any:
    try:
        stream: Any = archive.open(entry)
    except NotImplementedError:
        raise InputError(f"{entry.filename} is packed in an unusual way. Zip it again.") from None
    except RuntimeError:
        raise InputError(f"{entry.filename} has a password. Zip it again without one.") from None
    if entry.compress_type == zipfile.ZIP_DEFLATED:
        # Twice as fast. Should zipfile rename this attribute, it just keeps to zlib.
        stream._decompressor = isal_zlib.decompressobj(-15)
    return stream


def _tar_members(path: Path, stack: ExitStack) -> Iterator[Member]:
    """Links and devices are passed over."""
    with tarfile.open(path, "r:", errors="replace") as archive:
        for entry in archive:
            name = entry.name if entry.isfile() else f"{entry.name}/"
            growth = entry.size if entry.issparse() else 0  # Others are stored as they are.
            yield Member(name, entry.size, growth, partial(_open_in_tar, path, entry))
        # A whole archive ends in empty blocks. Without them tarfile stops, and says nothing.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("its end is missing")


@contextmanager
def _open_in_tar(path: Path, entry: tarfile.TarInfo) -> Iterator[Any]:
    # Members are read on several threads, and those of one TarFile would share its position.
    with tarfile.open(path, "r:") as archive:
        yield archive.extractfile(entry)
