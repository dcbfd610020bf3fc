"""JSON, streamed one record at a time."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from lachesis.errors import InputError
from lachesis.io import limits, text
from lachesis.io.files import File

_STEPS = bytes.maketrans(b"[{]}", b"\1\1\xff\xff")
_CONTENT = bytes(set(range(256)) - set(b'[{]}"'))


def shows(file: File, pattern: bytes) -> re.Match[bytes] | None:
    """Search the start of a file, if it is JSON."""
    opening = text.opening(file)
    return (
        re.search(pattern, opening) if re.match(rb'\x1e?\{\s*["}]|\[\s*[\[{\]]', opening) else None
    )


def items(file: File, path: str) -> Iterator[Any]:
    """The values at a path such as "features.item", in one document or in one on each line."""
    import ijson

    source = _Guarded(file)
    count = 0
    try:
        for item in ijson.items(source, path, use_float=True, multiple_values=True):
            source.held, count = 0, count + 1
            yield item
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = (
            error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        )
        raise InputError(
            f"{file.name}, record {count + 1:,}: the JSON is cut short or damaged "
            f"({str(cause).splitlines()[0].rstrip('.')})."
        ) from None


def dig(value: Any, *keys: str | int) -> Any:
    """The value at the end of the keys, or None if the JSON has another shape."""
    try:
        for key in keys:
            value = value[key]
    except (KeyError, IndexError, TypeError):
        return None
    return value


def listed(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def mapped(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


class _Guarded:
    """Stops JSON that is too deep or too long before the parser spends memory on it."""

    def __init__(self, file: File) -> None:
        self.held = 0
        self._name, self._pieces = file.name, text.pieces(file, 64 * 1024)
        self._depth, self._in_string, self._escape = 0, 0, b""

    def read(self, size: int) -> bytes:
        data = next(self._pieces, b"") if size else b""
        self.held += len(data)
        if self.held > limits.MAX_RECORD_BYTES:
            limit = limits.MAX_RECORD_BYTES // limits.MB
            raise InputError(f"{self._name} has a record longer than the limit of {limit} MB.")
        bare = self._escape + data
        if b"\\" in bare:
            bare = bare.replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" if bare.endswith(b"\\") else b""
        parts = bare.translate(_STEPS, _CONTENT).replace(b'""', b"").split(b'"')
        steps = memoryview(b"".join(parts[self._in_string :: 2])).cast("b")
        depths = list(accumulate(steps, initial=self._depth))
        if max(depths) > limits.MAX_JSON_DEPTH:
            raise InputError(
                f"{self._name} is nested deeper than the limit of {limits.MAX_JSON_DEPTH}."
            )
        self._depth, self._in_string = depths[-1], (self._in_string + len(parts) - 1) % 2
        return data
