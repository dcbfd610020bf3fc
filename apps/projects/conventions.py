"""How REST bodies are read and answers are paged, and the one shape of an error."""

import errno
import logging
from collections.abc import Iterable, Mapping
from typing import Any

from rest_framework import exceptions, parsers, serializers, views
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.outages import OUTAGES
from apps.jobs.text import storable
from lachesis.errors import InputError, ParamError

logger = logging.getLogger(__name__)

NO_CREDENTIALS = "Sign in, or send the header `Authorization: Bearer TOKEN`."


class Form(parsers.FormParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        fields = super().parse(*args, **kwargs)
        # curl's -d calls whatever it sends a form.
        if any(name.lstrip().startswith("{") for name in fields):
            raise exceptions.ParseError("Send JSON with Content-Type: application/json.")
        return fields


class Paging(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, required=False)
    offset = serializers.IntegerField(min_value=0, required=False)


class Pages(LimitOffsetPagination):
    default_limit = 1_000
    max_limit = 100_000

    def get_limit(self, request: Request) -> int | None:
        Paging(data=request.query_params).is_valid(raise_exception=True)  # DRF would ignore them
        return super().get_limit(request)


class AnyAccept(DefaultContentNegotiation):
    """Answer whatever the Accept header says: `?format=` chooses the format of a download."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class TooLarge(exceptions.APIException):
    status_code = 413


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The database cannot be reached, or is short of disk. Try again shortly."


class DiskFull(exceptions.APIException):
    status_code = 507
    default_detail = "The server's disk is full, so this was not stored."


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is `{"detail": a sentence, "fields": {name: what is wrong with it}}`."""
    if isinstance(error, ParamError):
        error = exceptions.ValidationError(error.problems)
    elif isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail(NO_CREDENTIALS)
    elif isinstance(error, OUTAGES):
        logger.error("The database failed: %s", type(error.__cause__ or error).__name__)
        error = Unavailable()
    elif isinstance(error, OSError) and error.errno == errno.ENOSPC:
        error = DiskFull()
    response = views.exception_handler(error, context)
    if response is None:
        return None
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, Mapping):
        fields = {_sentence(name): _sentence(problem) for name, problem in error.detail.items()}
        general = fields.pop("non_field_errors", "")
        detail = " ".join([general, *(f"{name}: {problem}" for name, problem in fields.items())])
        response.data = {"detail": detail.strip(), "fields": fields}
    else:
        response.data = {"detail": _sentence(response.data), "fields": {}}
    return response


def _sentence(problem: Any) -> str:
    if isinstance(problem, str):
        return storable(problem)
    return " ".join(map(_sentence, problem.values() if isinstance(problem, Mapping) else problem))
