import os
import subprocess
from contextlib import closing

import environ
import psycopg2
import pytest

from lachesis_web.home import Home, SetupError
from lachesis_web.launcher import processes, stores
from tests.services import free_port, listening_addresses, running_services, wait_for


def query(environment, statement):
    parts = environ.Env.db_url_config(environment["DATABASE_URL"])
    connection = psycopg2.connect(
        host=parts["HOST"], port=parts["PORT"], user=parts["USER"], dbname=parts["NAME"]
    )
    with closing(connection), connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall()


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.delenv("REDIS_URL", raising=False)
    return Home(tmp_path.resolve())


def test_stores_keep_data_and_are_closed_to_others(home):
    with running_services(home.path) as environment:
        stores.require_running(home)
        query(
            environment,
            "CREATE EXTENSION postgis;"
            "CREATE TABLE dens AS SELECT 'SRID=4326;POINT(180 0)'::geometry AS den; SELECT 1",
        )
        assert query(environment, "SHOW fsync") == [("on",)]
        assert not listening_addresses(home)
        for folder in (home.database, home.run, home.logs):
            assert not folder.stat().st_mode & 0o077
    with pytest.raises(SetupError, match="not running"):
        stores.require_running(home)

    # As after a power cut, with the old process id now taken by something else.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=home.database.stat().st_uid) as cat:
        (home.database / "postmaster.pid").write_text(f"{cat.pid}\n")
        with running_services(home.path) as environment:
            [(x,)] = query(environment, "SELECT ST_X(ST_Transform(den, 3857)) FROM dens")
        assert cat.poll() is None
    assert x == pytest.approx(20_037_508.34)


@pytest.mark.parametrize(
    ("variable", "url", "message"),
    [
        ("DATABASE_URL", "postgres://ann:hunter2@127.0.0.1:{port}/db", "Connection refused"),
        ("DATABASE_URL", "sqlite:///hunter2.db", "must look like"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{port}/0", "Connection refused"),
        ("REDIS_URL", "127.0.0.1:{port}", "must look like"),
    ],
)
def test_a_named_store_that_cannot_be_used_is_explained(home, monkeypatch, variable, url, message):
    monkeypatch.setenv(variable, url.format(port=free_port()))
    with pytest.raises(SetupError, match=f"{variable}.*{message}") as refusal:
        stores.prepare(home, print)
    assert "hunter2" not in str(refusal.value)


def test_only_this_homes_processes_are_ended(home):
    def cat(environment):
        return subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=home.path, env=environment)

    with (
        cat(processes.marked_environment(home)) as leftover,
        cat(processes.marked_environment(Home(home.path / "nested"))) as neighbour,
        cat(os.environ | {"LACHESIS_HOME": str(home.path)}) as users_shell,
    ):
        wait_for(lambda: processes.serving(home))  # A process that is starting shows no mark yet.
        processes.end_all(home)
        assert leftover.wait(10) != 0
        assert (neighbour.poll(), users_shell.poll()) == (None, None)
