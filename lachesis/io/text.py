"""A file's text, as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

from lachesis.errors import InputError
from lachesis.io import limits
from lachesis.io.files import File

BLOCK_BYTES = 8 * limits.MB


def blocks(file: File, size: int | None = None) -> Iterator[bytes]:
    """Every block but the last ends with a line feed."""
    decoder, rest = None, b""
    with file.open() as stream:
        while data := stream.read(size or BLOCK_BYTES):
            if not decoder and (not data.isascii() or b"\0" in data[:4]):
                decoder = codecs.getincrementaldecoder(_encoding(data))(errors="replace")
            if decoder:
                data = decoder.decode(data).removeprefix("\ufeff").encode()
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


def lines(file: File) -> Iterator[tuple[int, str]]:
    """Each line with its number."""
    each = (line for block in blocks(file) for line in block.splitlines())
    return enumerate((line.decode() for line in each), 1)


def is_text(head: bytes) -> bool:
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return wide or len(re.findall(rb"[\0-\x08\x0e-\x19]", head[:1000])) < 3


def opening(file: File) -> bytes:
    """The first characters, as far as ASCII goes, for telling formats apart."""
    return file.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Tracks are mostly digits, so only the words say anything about the encoding.
    words = re.finditer(rb"[A-Za-z ]{0,40}[\x80-\xff][A-Za-z \x80-\xff]*+(?!\Z)", data)
    wide = b"\0" in data[:100]
    sample = data[:4096] if wide else b" ".join(word[0] for word in islice(words, 500))
    best = from_bytes(sample).best()
    return best.encoding if best else "utf-8"
