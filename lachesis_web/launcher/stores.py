"""The private database and broker, as services."""

import os

from lachesis_web.home import Home, SetupError
from lachesis_web.launcher import postgres, programs
from lachesis_web.launcher.processes import DATABASE_SHUTDOWN_S
from lachesis_web.launcher.supervision import Service, Supervisor, is_listening


def database(home: Home) -> Service:
    return Service(
        "database",
        postgres.server_command(home),
        is_store=True,
        stop_signal="INT",  # TERM would wait for every client to leave
        stop_wait_s=DATABASE_SHUTDOWN_S,
    )


def broker() -> Service:
    command = [
        programs.path_of("redis-server"),
        *("--port", "0"),
        *("--unixsocket", "run/redis"),
        *("--unixsocketperm", "700"),
        *("--save", ""),  # a job's truth is its row, and the sweeper resends lost messages
        *("--set-proc-title", "no"),  # a title would overwrite the home's mark
        *("--locale-collate", "C"),  # Redis exits if the user's locale is not installed
    ]
    return Service("broker", command, is_store=True)


def start(home: Home, supervisor: Supervisor, stores: list[Service]) -> None:
    is_ready = {
        "database": lambda: postgres.is_ready(home),
        "broker": lambda: is_listening(home.socket("redis")),
    }
    for store in stores:
        supervisor.start(store.name)
    for store in stores:
        supervisor.wait_until(is_ready[store.name], store.name)


def require_running(home: Home) -> None:
    """For commands that need the database: says so if the private one is not running."""
    if not os.environ.get("DATABASE_URL") and not is_listening(home.database_socket):
        raise SetupError(
            f"Lachesis is not running on the data in {home.path}. Start it in another terminal "
            "with `./run` or `lachesis up`, with the same LACHESIS_HOME."
        )
