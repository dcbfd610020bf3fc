"""Whoever runs a step hears how it is going, and keeps what it needs to resume.

A context variable carries this, so that the many layers between a job and the training loop do not.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, pairwise
from typing import Protocol, TypedDict

from lachesis.progress import Progress, portion, silent


class Loss(TypedDict):
    name: str  # of what is being trained
    epoch: float
    training: float
    held_out: float | None


class Checkpoints(Protocol):
    """Keeps the latest state of each training in a step. They are numbered in order."""

    def load(self, number: int) -> bytes | None: ...

    def save(self, number: int, state: bytes) -> None: ...


@dataclass(frozen=True)
class Supervisor:
    progress: Progress = silent
    on_loss: Callable[[Loss], None] = lambda loss: None
    checkpoints: Checkpoints | None = None
    numbers: Iterator[int] = field(default_factory=count)


_supervisor: ContextVar[Supervisor] = ContextVar("supervisor")


def supervisor() -> Supervisor:
    return _supervisor.get(None) or Supervisor()


@contextmanager
def supervised(by: Supervisor) -> Iterator[None]:
    token = _supervisor.set(by)
    try:
        yield
    finally:
        _supervisor.reset(token)


@contextmanager
def stage(start: float, end: float) -> Iterator[None]:
    """What is done inside takes the step's progress from `start` to `end`."""
    outer = supervisor()
    with supervised(replace(outer, progress=portion(outer.progress, start, end))):
        yield


def stages(weights: Iterable[float]) -> list[AbstractContextManager[None]]:
    """Stages that follow each other, and share the progress by these weights."""
    ends = list(accumulate(weights, initial=0))
    return [stage(start / ends[-1], end / ends[-1]) for start, end in pairwise(ends)]


def without_losses() -> AbstractContextManager[None]:
    """For trainings whose losses would only crowd those that matter."""
    return supervised(replace(supervisor(), on_loss=lambda loss: None))


def report(share: float, note: str) -> None:
    """Say how far this stage has come. It raises if the work was cancelled."""
    supervisor().progress(share, note)
