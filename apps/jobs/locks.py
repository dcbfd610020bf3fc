"""PostgreSQL advisory locks. Each dies with its connection, so a killed worker leaves none behind.

A project's turn is the lock that lets one writer at its tracks and results at a time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from uuid import UUID

from django.db import OperationalError, connection, transaction
from psycopg2.errors import LockNotAvailable
from rest_framework.exceptions import APIException

from apps.jobs.models import Lane

PATIENCE = "15s"


class Busy(APIException):
    status_code = 409
    default_detail = "A job is working on this project. Try again when it is done, or cancel it."


@contextmanager
def turn_if_free(project_id: UUID, lane: Lane = Lane.PROJECT) -> Iterator[bool]:
    """Hold a project's turn in a lane across transactions, unless someone has it."""
    held = _call("pg_try_advisory_lock", project_id, lane)
    try:
        yield held
    finally:
        if held:
            _call("pg_advisory_unlock", project_id, lane)


@contextmanager
def turn(project_id: UUID, *, patient: bool = False) -> Iterator[None]:
    """A transaction that has the project to itself. Unless patient, it may raise `Busy`."""
    with transaction.atomic(), connection.cursor() as cursor:
        try:
            cursor.execute("SET LOCAL lock_timeout = %s", [0 if patient else PATIENCE])
            wait_for_lock(project_id, Lane.PROJECT)
        except OperationalError as error:
            if isinstance(error.__cause__, LockNotAvailable):
                raise Busy from None
            raise
        yield


def try_lock(*name: object) -> bool:
    """Hold the lock with this name until the transaction ends, unless someone has it."""
    return _call("pg_try_advisory_xact_lock", *name)


def wait_for_lock(*name: object) -> None:
    _call("pg_advisory_xact_lock", *name)


def _call(function: str, *name: object) -> bool:
    digest = blake2b(" ".join(map(str, name)).encode(), digest_size=8).digest()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [int.from_bytes(digest, signed=True)])
        return bool(cursor.fetchone()[0])
