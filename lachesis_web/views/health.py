"""Says whether everything that a job needs is up."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.db import connection
from django.http import HttpRequest, JsonResponse
from kombu.exceptions import OperationalError
from redis import RedisError

from lachesis_web.celery import app


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    ready = {"database": False, "broker": False, "worker": False}
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        ready["database"] = True
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            ready["broker"] = True
            ready["worker"] = bool(app.control.ping(timeout=1, limit=1, connection=broker))
    except (DatabaseError, OperationalError, RedisError):
        pass
    return JsonResponse(ready, status=200 if all(ready.values()) else 503)
