"""One launch, from taking the home's lock to stopping the last process."""

import fcntl
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TextIO

from lachesis_web.home import Home, SetupError
from lachesis_web.launcher import application, management, postgres, processes, programs, stores
from lachesis_web.launcher.supervision import Supervisor, is_listening, supervising


def launch(home: Home, port: int | None, demo: bool, say: Callable[[str], None]) -> None:
    """Serves the home until a signal asks it to stop."""
    _interrupt_on_signals()
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        lock = stack.enter_context(_locked(home, demo))
        say(f"Starting Lachesis, with its data in {home.path}")
        if processes.serving(home):
            say("Stopping servers left by an earlier launch")
            processes.end_all(home)
        stack.callback(processes.end_all, home)
        reservation = stack.enter_context(application.reserve_port(port))
        port = reservation.getsockname()[1]
        private_stores = stores.prepare(home, say)
        services = application.services(application.HOST, port)
        supervisor = stack.enter_context(supervising(home, [*private_stores, *services]))
        stack.callback(_ignore_signals)  # a second Ctrl-C must not cut the shutdown short
        stack.callback(lock.truncate, 0)

        stores.start(home, supervisor, private_stores)
        say("Preparing the database and the demo" if demo else "Preparing the database")
        sign_in_path = _start_application(home, supervisor, reservation, demo)
        address = f"http://{application.HOST}:{port}"
        print(address, file=lock, flush=True)
        say(
            f"\nLachesis is running. Sign in with this link, which works once:\n\n"
            f"    {address}{sign_in_path}\n\nPress Ctrl-C to stop."
        )
        supervisor.watch()
    say("\nStopped.")


@contextmanager
def database_running(home: Home) -> Iterator[None]:
    """Starts the home's own database for the while, unless it is up or another is named."""
    if os.environ.get("DATABASE_URL") or is_listening(home.database_socket):
        yield
        return
    with _locked(home, demo=False):
        processes.end_all(home)
        programs.install()
        postgres.prepare(home)
        with supervising(home, database := [stores.database(home)]) as supervisor:
            stores.start(home, supervisor, database)
            yield


def _start_application(
    home: Home, supervisor: Supervisor, reservation: socket.socket, demo: bool
) -> str:
    """Returns the path of a sign-in link, once the server is healthy."""
    # A private broker starts empty, so no job can reach the worker before the migration ends.
    broker_is_empty = not os.environ.get("REDIS_URL")
    if broker_is_empty:
        supervisor.start("worker")
    sign_in_path = management.migrate_and_welcome(home, demo)
    if not broker_is_empty:
        supervisor.start("worker")
    port = reservation.getsockname()[1]
    reservation.close()
    supervisor.start("web")
    supervisor.wait_until(lambda: application.is_healthy(port), "web")
    for name in ("scheduler", "trainer", "watcher"):  # last, as nobody waits for them
        supervisor.start(name)
    return sign_in_path


@contextmanager
def _locked(home: Home, demo: bool) -> Iterator[TextIO]:
    """The lock dies with its process. The file holds the server's address while it is up."""
    with (home.run / "launcher.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            raise SetupError(_already_running(home, lock.read().strip(), demo)) from None
        lock.truncate(0)
        yield lock


def _already_running(home: Home, address: str, demo: bool) -> str:
    message = f"Lachesis is already running on the data in {home.path}"
    if not address:
        return f"{message}, and is starting or stopping. Try again in a moment."
    with suppress(SetupError):  # this terminal may lack the other one's DATABASE_URL
        link = address + management.welcome(home, demo)
        return f"{message}. Sign in with this link, which works once:\n\n    {link}\n"
    return f"{message}, at {address}"


def _interrupt_on_signals() -> None:
    def interrupt(*_: object) -> None:
        _ignore_signals()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, interrupt)


def _ignore_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
