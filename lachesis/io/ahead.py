"""Reading on while the last piece is being worked on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def one_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of which may be None, made on a thread from the third on.

    The second is begun only when it is asked for, so that it can heed what the first one showed,
    and so that a look at the start of a file reads no further.
    """
    if (item := next(items, None)) is None:
        return
    yield item
    if (item := next(items, None)) is None:
        return
    with ThreadPoolExecutor(1, "reading") as thread:
        while item is not None:
            coming = thread.submit(next, items, None)
            yield item
            item = coming.result()
