"""The database and the broker: private ones as services, unless the user names others."""

import os
from collections.abc import Callable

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


def prepare(home: Home, say: Callable[[str], None]) -> list[Service]:
    """Checks the stores that the user has named, and returns the rest, ready to start."""
    database_url, redis_url = os.environ.get("DATABASE_URL"), os.environ.get("REDIS_URL")
    if database_url:
        _check_database(database_url)
    if redis_url:
        _check_broker(redis_url)
    if not (database_url and redis_url):
        programs.install(say)
    private = [] if redis_url else [broker()]
    if not database_url:
        postgres.prepare(home)
        private.append(database(home))
    return private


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


def _check_database(url: str) -> None:
    import environ
    import psycopg2

    if not url.startswith(("postgis://", "postgres://", "postgresql://")):
        raise SetupError("DATABASE_URL must look like postgis://USER:PASSWORD@HOST:PORT/NAME.")
    try:
        parts = environ.Env.db_url_config(url)
        options = {key.lower(): parts[key] or None for key in ("USER", "PASSWORD", "HOST", "PORT")}
        options |= {"dbname": parts["NAME"], "connect_timeout": 10, **parts.get("OPTIONS", {})}
        psycopg2.connect(**options).close()
    except (psycopg2.Error, ValueError) as error:
        raise SetupError(f"Cannot use the database in DATABASE_URL: {error}".strip()) from error


def _check_broker(url: str) -> None:
    import kombu

    if not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise SetupError("REDIS_URL must look like redis://HOST:PORT/NUMBER.")
    try:
        with kombu.Connection(url, transport_options={"socket_connect_timeout": 10}) as connection:
            connection.ensure_connection(max_retries=0)
    except (kombu.exceptions.KombuError, ValueError) as error:
        raise SetupError(f"Cannot use the Redis in REDIS_URL: {error}") from error
