"""Marks the processes that serve a home, so that they and no others can be ended later."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from lachesis_web.home import Home, SetupError

MARK = "LACHESIS_SERVING"
DATABASE_SHUTDOWN_S = 60


def python_module(name: str, *arguments: str) -> list[str]:
    # -P: a stray file in the working folder must not shadow a library.
    return [sys.executable, "-P", "-m", name, *arguments]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def marked_environment(home: Home) -> dict[str, str]:
    environment = os.environ | {
        MARK: str(home.path),
        "SPT_NOENV": "1",  # or setproctitle, where installed, writes over the mark
        "LACHESIS_HOME": str(home.path),
        "DJANGO_SETTINGS_MODULE": "lachesis_web.settings",
        "PYTHONUNBUFFERED": "1",
    }
    # The servers run in another folder than the one that these were typed in.
    if search_path := environment.get("PYTHONPATH"):
        folders = (str(Path(folder).absolute()) for folder in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment


def serving(home: Home) -> list[psutil.Process]:
    """The live processes that are provably this home's, oldest first."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if _is_database_of(home, process) or _bears_mark_of(home, process):
                found.append(process)
    return sorted(found, key=psutil.Process.create_time)


def end_all(home: Home) -> None:
    """Ends whatever still serves the home. The caller holds the home's lock."""
    started = time.monotonic()
    ended: set[psutil.Process] = set()
    while survivors := serving(home):
        ended.update(survivors)
        waited_s = time.monotonic() - started
        if waited_s > DATABASE_SHUTDOWN_S + 10:
            pids = ", ".join(str(process.pid) for process in survivors)
            raise SetupError(f"Processes from an earlier launch will not end: {pids}.")
        for process in survivors:
            with suppress(psutil.Error):
                # Only the database has anything to save: jobs start again from their rows.
                gently = _is_database_of(home, process) and waited_s < DATABASE_SHUTDOWN_S
                process.send_signal(signal.SIGINT if gently else signal.SIGKILL)
        time.sleep(0.05)
    # A dying process loses its mark before it lets go of its port.
    while any(map(_is_dying, ended)) and time.monotonic() - started < DATABASE_SHUTDOWN_S:
        time.sleep(0.01)


def _is_dying(process: psutil.Process) -> bool:
    try:
        is_dead = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        return process.is_running() and not is_dead
    except psutil.Error:
        return False


def _bears_mark_of(home: Home, process: psutil.Process) -> bool:
    return process.environ().get(MARK) == str(home.path) and process.pid != os.getpid()


def _is_database_of(home: Home, process: psutil.Process) -> bool:
    # PostgreSQL's children write their titles over their environment.
    return process.name() == "postgres" and process.cwd() == str(home.database.resolve())
