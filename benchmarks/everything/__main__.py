"""Time every analysis, reader, export and page through every interface, on simulated inputs.

Cells are saved as they are taken. A later run takes only those that are missing or that failed.
"""

import argparse
import os
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from itertools import product
from multiprocessing import TimeoutError as KernelTimeout
from pathlib import Path
from subprocess import TimeoutExpired

import django
import requests
from playwright.sync_api import TimeoutError as BrowserTimeout

from benchmarks.everything.cells import LIMIT_S, Cell, NotOffered, saved
from benchmarks.everything.interfaces.browser import Browser
from benchmarks.everything.interfaces.command import Command
from benchmarks.everything.interfaces.notebook import Notebook
from benchmarks.everything.interfaces.rest import Rest
from benchmarks.everything.report import INTERFACES, Report
from benchmarks.everything.tasks import GROUPS, Task, complaints, tasks
from benchmarks.everything.workloads import SIZES
from benchmarks.serving import browsing, serving

TIME_OUTS = (TimeoutError, TimeoutExpired, KernelTimeout, BrowserTimeout, requests.Timeout)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.everything", description=__doc__)
    parser.add_argument("names", nargs="*", help="only these, such as stays, gpx or workspace")
    for option, choices in {"--size": SIZES, "--group": GROUPS, "--interface": INTERFACES}.items():
        parser.add_argument(option, nargs="+", choices=choices, default=choices)
    parser.add_argument("--folder", type=Path, default="build/timings", help="for inputs and cells")
    parser.add_argument("--retake", action="store_true", help="take saved cells again")
    parser.add_argument("--report", action="store_true", help="only print the saved cells")
    parser.add_argument("--cpu", action="store_true", help="print CPU time, for a busy machine")
    options = parser.parse_args()
    options.folder = options.folder.resolve()
    return options


def opened(names: Collection[str], inputs: Path, stack: ExitStack) -> dict[str, object]:
    notebook = stack.enter_context(closing(Notebook(inputs)))
    interfaces = {"notebook": notebook, "command": Command(inputs)}
    if "rest" in names or "browser" in names:
        client = stack.enter_context(serving(LIMIT_S))
        interfaces["rest"] = rest = Rest(inputs, client)
        if "browser" in names:
            interfaces["browser"] = Browser(rest, stack.enter_context(browsing(client)))
    return interfaces


def attempt(interface: object, task: Task, cell: Cell) -> None:
    try:
        getattr(interface, task.group)(task, cell)
    except NotOffered:
        pass
    except Exception as error:  # One cell's failure must not cost the others.
        word = "timed out" if isinstance(error, TIME_OUTS) else "failed"
        cell.failure = f"{word}: {' '.join(repr(error).split())[:400]}"


def take(due: Sequence[tuple[Task, Cell]], inputs: Path, file: Path) -> None:
    start, too_slow = time.monotonic(), set()
    with ExitStack() as stack:
        interfaces = opened({cell.interface for _, cell in due}, inputs, stack)
        for number, (task, cell) in enumerate(due, 1):
            if (task.analysis, cell.size) in too_slow:
                cell.failure = f"not tried: {task.analysis} timed out even in a notebook"
            else:
                attempt(interfaces[cell.interface], task, cell)
            is_bare = task.group == "analysis" and cell.interface == "notebook"
            if is_bare and (cell.failure or "").startswith("timed out"):
                too_slow.add((task.analysis, cell.size))
            cell.save(file)
            progress = f"{number}/{len(due)} at {time.monotonic() - start:.0f} s"
            print(progress, cell, file=sys.stderr)


def main() -> None:
    options = arguments()
    inputs, file = options.folder / "inputs", options.folder / "cells.jsonl"
    inputs.mkdir(parents=True, exist_ok=True)
    # Django is set up only to list the pages and their addresses.
    os.environ["LACHESIS_HOME"] = str(options.folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "lachesis_web.settings"
    django.setup()

    named = [task for task in tasks() if task.name in options.names or not options.names]
    chosen = [task for task in named if task.group in options.group]
    done = set() if options.retake else {k for k, cell in saved(file).items() if not cell.failure}
    due = [
        (task, cell)
        for size, task, interface in product(options.size, chosen, options.interface)
        if task.group != "page" or interface == "browser"
        if (cell := Cell(task.group, task.name, size, interface)).key not in done
    ]
    if due and not options.report:
        take(due, inputs, file)
    report = Report(chosen, saved(file), inputs, "cpu_seconds" if options.cpu else "seconds")
    print(*report.sections(), sep="\n\n")
    sys.exit("\n".join(complaints()) or None)


if __name__ == "__main__":
    main()
