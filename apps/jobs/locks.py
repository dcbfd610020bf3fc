"""A project's turn: the PostgreSQL advisory lock that lets one writer at its tracks at a time.

The lock dies with its connection, so a killed worker leaves none behind.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import OperationalError, connection, transaction
from psycopg2.errors import LockNotAvailable
from rest_framework.exceptions import APIException

PATIENCE = "15s"


class Busy(APIException):
    status_code = 409
    default_detail = "A job is working on this project. Try again when it is done, or cancel it."


@contextmanager
def turn_if_free(project_id: UUID) -> Iterator[bool]:
    """Hold the project's turn across transactions, unless someone has it."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_lock(%s)", [_key(project_id)])
        (held,) = cursor.fetchone()
    try:
        yield held
    finally:
        if held:
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_key(project_id)])


@contextmanager
def turn(project_id: UUID) -> Iterator[None]:
    """A transaction that has the project to itself. Raises `Busy` rather than wait long."""
    with transaction.atomic(), connection.cursor() as cursor:
        try:
            cursor.execute("SET LOCAL lock_timeout = %s", [PATIENCE])
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_key(project_id)])
        except OperationalError as error:
            if isinstance(error.__cause__, LockNotAvailable):
                raise Busy from None
            raise
        yield


def _key(project_id: UUID) -> int:
    return int.from_bytes(project_id.bytes[8:], signed=True)
