"""How a process that answers no requests shows a health check that it is at work."""

from contextlib import suppress

from django.conf import settings


def pulse(role: str) -> None:
    with suppress(OSError):  # A full disk must not stop the work itself.
        (settings.RUN_ROOT / f"{role}.pulse").touch()
