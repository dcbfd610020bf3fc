from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import is_valid_path

Handler = Callable[[HttpRequest], HttpResponse]


def supply_slashes(handle: Handler) -> Handler:
    """Serves a REST address that lacks its last slash, as a redirect would lose a POST's body."""

    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path_info
        lacks_slash = path.startswith("/api/") and not path.endswith("/")
        if lacks_slash and not is_valid_path(path) and is_valid_path(f"{path}/"):
            request.path_info += "/"
            request.path += "/"
        return handle(request)

    return middleware
