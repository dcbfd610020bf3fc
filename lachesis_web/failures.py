"""Failures that no view answers. Under /api/ they too have the one shape of an error."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed or too large, or names a host that this server is not."
    return _for_programs(request, 400, detail) or defaults.bad_request(request, exception)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "There is no such address."
    return _for_programs(request, 404, detail) or defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "Lachesis failed unexpectedly. The web server's log has more."
    return _for_programs(request, 500, detail) or defaults.server_error(request)


def _for_programs(request: HttpRequest, status: int, detail: str) -> HttpResponse | None:
    is_api = request.path.startswith("/api/")
    return JsonResponse({"detail": detail, "fields": {}}, status=status) if is_api else None
