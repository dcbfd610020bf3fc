"""The web server, the workers and the scheduler, as services."""

import http.client
import os
import socket
from contextlib import closing, suppress
from itertools import product

from lachesis_web.home import SetupError
from lachesis_web.launcher.processes import python_module, usable_cores
from lachesis_web.launcher.supervision import Service

HOST = "127.0.0.1"
USUAL_PORTS = range(8000, 8100)


def services(host: str, port: int) -> list[Service]:
    return [
        _web(host, port),
        _worker("worker", "project", _concurrency()),
        # Training and alerts each have a process of their own, so as never to wait or hold up.
        _worker("trainer", "training", 1),
        Service("watcher", python_module("django", "watch")),
        _scheduler(),
    ]


def _web(host: str, port: int) -> Service:
    # No access log: it would hold sign-in links.
    # No preloading: importing the views starts polars' threads, and it would hang after the fork.
    command = python_module(
        "gunicorn",
        "lachesis_web.wsgi",
        f"--bind={host}:{port}",
        "--worker-class=gthread",
        "--workers=2",
        "--threads=8",
        "--timeout=0",  # a transfer of several gigabytes takes as long as it takes
        "--graceful-timeout=1",
        "--no-control-socket",
    )
    return Service("web", command)


def _worker(name: str, queue: str, concurrency: int) -> Service:
    return Service(
        name,
        _celery(
            "worker",
            f"--hostname={name}@%h",
            f"--queues={queue}",
            "--pool=prefork",
            f"--concurrency={concurrency}",
            # These three coordinate with other workers, and cost a second at start.
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ),
    )


def _scheduler() -> Service:
    # The schedule stays in memory: a file that a crash had cut short would block the next start.
    return Service("scheduler", _celery("beat", "--scheduler=celery.beat:Scheduler"))


def _concurrency() -> int:
    """At least two by default, so that one long job never holds up every other."""
    wanted = os.environ.get("LACHESIS_WORKERS")
    if not wanted:
        return min(max(usable_cores(), 2), 8)
    if not wanted.isdecimal() or int(wanted) < 1:
        raise SetupError(f"LACHESIS_WORKERS must be a number from 1 up, not {wanted!r}.")
    return int(wanted)


def reserve_port(wanted: int | None) -> socket.socket:
    """Holds the wanted port, or else the first usual one that is free, until closed."""
    # Only a bind without reuse keeps other launches off the port. Only one with reuse passes
    # over the last launch's closing connections.
    for port, reuse in product(USUAL_PORTS if wanted is None else [wanted], [False, True]):
        reservation = socket.socket()
        try:
            reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, reuse)
            reservation.bind((HOST, port))
            return reservation
        except OSError as error:
            reservation.close()
            reason = error.strerror
    raise SetupError(f"Cannot use port {port}: {reason}. Choose another with --port.")


def is_healthy(port: int) -> bool:
    # Not urllib, which would go through the user's proxy.
    connection = http.client.HTTPConnection(HOST, port, timeout=10)
    with closing(connection), suppress(OSError, http.client.HTTPException):
        connection.request("GET", "/healthz")
        return connection.getresponse().status == http.HTTPStatus.OK
    return False


def _celery(command: str, *options: str) -> list[str]:
    application = "--app=lachesis_web.celery:app"
    return python_module("celery", application, "--quiet", command, *options)
