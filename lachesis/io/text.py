"""A file's text, as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator

import numpy as np

from lachesis.errors import InputError
from lachesis.io import limits
from lachesis.io.files import File

BLOCK_BYTES = 8 * limits.MB
# Small enough to stay in the processor's cache, and for the allocator to use its memory again.
PIECE_BYTES = 512 * 1024
# Tracks hold too few words to tell more encodings apart.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251", "gb18030"]


def pieces(file: File, size: int) -> Iterator[bytes]:
    """The text in UTF-8, whatever it was saved in."""
    decoder = None
    with file.open() as stream:
        while data := stream.read(size):
            if not decoder and (not data.isascii() or b"\0" in data[:4]):
                decoder = codecs.getincrementaldecoder(_encoding(data))(errors="replace")
            yield decoder.decode(data).removeprefix("\ufeff").encode() if decoder else data


def blocks(file: File, size: int | None = None) -> Iterator[bytes]:
    """Every block but the last ends with a line feed."""
    rest = b""
    for data in pieces(file, size or min(PIECE_BYTES, BLOCK_BYTES)):
        if b"\n" not in data:
            data = data.replace(b"\r", b"\n")
        if end := data.rfind(b"\n") + 1:
            yield b"".join((rest, memoryview(data)[:end]))
            rest = b""
        rest += data[end:]
        if len(rest) > limits.MAX_LINE_BYTES:
            limit = limits.MAX_LINE_BYTES // limits.MB
            raise InputError(f"{file.name} has a line longer than the limit of {limit} MB.")
    if rest:
        yield rest


def headed(header: bytes, parts: Iterable[bytes | memoryview]) -> Iterator[bytes]:
    """Join parts into blocks of `BLOCK_BYTES` or a little more, each starting with `header`."""
    waiting: list[bytes | memoryview] = [header]
    size = 0
    for part in parts:
        waiting.append(part)
        size += len(part)
        if size >= BLOCK_BYTES:
            yield b"".join(waiting)
            waiting, size = [header], 0
    if size:
        yield b"".join(waiting)


def lines(file: File, ends: str = "") -> Iterator[tuple[int, str]]:
    """Lines that are not blank, numbered. One that stops the file must stop with `ends`."""
    number = 0
    for block in blocks(file):
        for line in map(bytes.decode, block.splitlines()):
            number += 1
            if not line.strip():
                continue
            if not block.endswith(b"\n") and not re.search(rf"({ends})\s*$", line):
                raise InputError(f"{file.name}, line {number}: the file is cut short in this row.")
            yield number, line


def count_lines(block: bytes | memoryview) -> int:
    codes = np.frombuffer(block, np.uint8)  # Six times as fast as bytes.count.
    return int(np.count_nonzero(codes[:-1] == ord("\n"))) + bool(block)


def is_text(head: bytes) -> bool:
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return wide or len(re.findall(rb"[\0-\x08\x0e-\x19]", head[:1000])) < 3


def opening(file: File) -> bytes:
    """The first characters, as far as ASCII goes, for telling formats apart."""
    return file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _encoding(data: bytes) -> str:
    import chardet

    start = found.start() if (found := re.search(rb"[\0\x80-\xff]", data)) else 0
    sample = data[max(0, start - 200) : start + 65_536]
    return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"
