"""How long work says how far it has come."""

from collections.abc import Callable

# Takes the share done, from 0 to 1, and a few words. It may raise, to cancel the work.
Progress = Callable[[float, str], None]


def silent(share: float, note: str) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Let one step report 0 to 1 while the whole moves from `start` to `end`."""
    return lambda share, note: progress(start + share * (end - start), note)
