"""Catches a real server's jobs in the middle of their writes."""

from contextlib import closing, contextmanager

import psycopg2

from tests.services import wait_for


def query(home, statement, *values):
    with closing(_connect(home)) as database:
        cursor = database.cursor()
        cursor.execute(statement, values)
        return cursor.fetchall()


@contextmanager
def caught_writing(home, *tables):
    """Yields a function that waits until jobs, with other writes uncommitted, want them."""
    with closing(_connect(home)) as database:
        cursor = database.cursor()
        cursor.execute(f"LOCK {', '.join(tables)} IN SHARE MODE")

        def waiting():
            cursor.execute(
                "SELECT FROM pg_locks WHERE relation = ANY(%s::regclass[]) AND NOT granted",
                [list(tables)],
            )
            return cursor.rowcount

        yield lambda jobs=1: wait_for(lambda: waiting() >= jobs, 300)


def _connect(home):
    return psycopg2.connect(host=home.database_socket.parent, user="lachesis", dbname="lachesis")
