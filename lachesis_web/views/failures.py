"""Failures that no view answers. Under /api/ they too have the one shape of an error."""

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "The request is malformed or too large."
    if isinstance(exception, DisallowedHost):
        detail = "This server does not answer to that name. Its LACHESIS_URL must name it."
    return _failure(request, 400, detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _is_from_program(request):
        return _failure(request, 404, "There is no such address. The page /api/ lists them.")
    return render(request, "404.html", status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    return _failure(request, 500, "Lachesis failed unexpectedly. The web server's log has more.")


def _failure(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if _is_from_program(request):
        return JsonResponse({"detail": detail, "fields": {}}, status=status)
    return HttpResponse(render_to_string("failure.html", {"detail": detail}), status=status)


def _is_from_program(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")
