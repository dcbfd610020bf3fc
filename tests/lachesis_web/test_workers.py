"""Jobs through the real web server, broker and workers."""

import os
import signal
from contextlib import closing, contextmanager
from io import BytesIO

import polars as pl
import psycopg2
import pytest
from polars.testing import assert_frame_equal

import lachesis
from tests.rest_client import RestClient
from tests.samples import as_csv, commute
from tests.services import wait_for

FIXES = pl.concat([commute("a", days=9), commute("b", days=9, north=0.2)])


@pytest.fixture
def rest(server):
    return RestClient(server, "program")


@pytest.fixture
def sql(server):
    socket_folder = server.home.database_socket.parent
    with closing(
        psycopg2.connect(host=socket_folder, user="lachesis", dbname="lachesis")
    ) as database:
        yield database.cursor()


@contextmanager
def caught_writing(sql, table):
    """Yields a function that waits until a job, its earlier writes uncommitted, wants the table."""
    sql.execute(f"LOCK {table} IN SHARE MODE")

    def is_waiting():
        sql.execute("SELECT FROM pg_locks WHERE relation = %s::regclass AND NOT granted", [table])
        return sql.rowcount

    try:
        yield lambda: wait_for(is_waiting, 300)
    finally:
        sql.connection.rollback()


def kill_workers(server):
    for pid in server.worker_pids():
        os.kill(pid, signal.SIGKILL)


def test_an_analysis_in_one_file_runs_as_a_job(rest):
    rest.send(as_csv(FIXES))
    url = rest.ended(rest.run("northmost", how_many=2))["outputs"]["northmost"]
    features = rest.call("GET", url + "?format=geojson")
    assert features.count(b'"Point"') == 4


def test_killing_the_workers_mid_import_loses_and_doubles_nothing(server, rest, sql):
    # Its chunks are written by the time that it raises the project's revision.
    with caught_writing(sql, "projects_project") as caught:
        upload = rest.send(as_csv(FIXES))
        caught()
        kill_workers(server)
    assert rest.ended(upload)["report"]["new"] == FIXES.height
    sql.execute("SELECT count(*) FROM tracks_fix WHERE project_id = %s", [rest.project["id"]])
    assert sql.fetchone() == (FIXES.height,)
    sql.execute("SELECT attempts FROM jobs_job WHERE id = %s", [upload["id"]])
    assert sql.fetchone() == (2,)


def test_killing_the_workers_mid_run_loses_and_doubles_nothing(server, rest, sql):
    rest.ended(rest.send(as_csv(FIXES)))
    with caught_writing(sql, "runs_run_parts") as caught:
        run = rest.run("stays")
        caught()
        kill_workers(server)
    expected = lachesis.analyze("stays", FIXES)["stays"]
    fetched = rest.call("GET", rest.ended(run)["outputs"]["stays"] + "?format=csv")
    assert_frame_equal(pl.read_csv(BytesIO(fetched), schema=expected.schema), expected)
    sql.execute(
        "SELECT count(*) FROM places_stay JOIN tracks_subject AS subject"
        " ON subject.id = subject_id WHERE project_id = %s",
        [rest.project["id"]],
    )
    assert sql.fetchone() == (expected.height,)
