"""Reading on while the last piece is being worked on."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

# With one, each side would wait whenever the other had a slow piece.
PIECES_AHEAD = 2


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of which may be None, made on a thread from the second on."""
    item = next(items, None)
    thread = ThreadPoolExecutor(1, "reading")
    coming = deque(thread.submit(next, items, None) for _ in range(PIECES_AHEAD))
    try:
        while item is not None:
            yield item
            item = coming.popleft().result()
            coming.append(thread.submit(next, items, None))
    finally:
        thread.shutdown(cancel_futures=True)
