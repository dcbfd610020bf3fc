"""Progress on standard error: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lachesis.progress import Progress

LINE_EVERY_S = 10


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _lines()
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    columns = (
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TextColumn("{task.description}", markup=False),
    )
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda share, note: bar.update(task, completed=share, description=note)


def _lines() -> Progress:
    due, last = time.monotonic() + LINE_EVERY_S, ""

    def report(share: float, note: str) -> None:
        nonlocal due, last
        if time.monotonic() >= due and (line := f"{share:4.0%} {note}") != last:
            print(line, file=sys.stderr)
            due, last = time.monotonic() + LINE_EVERY_S, line

    return report
