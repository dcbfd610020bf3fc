"""Device keys: making them, finding them, and keeping them out of logs."""

import base64
import hashlib
import logging
import re
import secrets
from datetime import timedelta
from typing import Any

from django.utils import timezone

from apps.jobs.text import storable
from apps.live.models import Key

# Lower case and without look-alikes, for typing into a phone. 26 of them hold 130 bits.
_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"
_KEY = re.compile(r"lk_[a-z0-9]{20,}", re.IGNORECASE)
# The loggers that may quote a request's URL or body.
_LOGGERS = ("gunicorn.error", "gunicorn.access", "django.request", "django.server")
USE_NOTED_EVERY = timedelta(seconds=30)


def issue_key(**fields: Any) -> tuple[Key, str]:
    secret = "lk_" + "".join(secrets.choice(_ALPHABET) for _ in range(26))
    return Key.objects.create(digest=_digest(secret), ending=secret[-4:], **fields), secret


def find_key(*texts: object) -> Key | None:
    """The first key in these texts, unless it has been revoked."""
    found = _KEY.search(" ".join(map(str, texts)))
    return Key.objects.filter(digest=_digest(found[0].lower())).first() if found else None


def credentials(authorization: str) -> str:
    """What a Bearer or a Basic header carries."""
    scheme, _, value = authorization.partition(" ")
    try:
        return base64.b64decode(value).decode("latin-1") if scheme.lower() == "basic" else value
    except ValueError:
        return ""


def note_use(key: Key, problem: str = "") -> None:
    now, problem = timezone.now(), storable(redacted(problem))
    if problem != key.problem or not key.used or now - key.used > USE_NOTED_EVERY:
        Key.objects.filter(pk=key.pk).update(used=now, problem=problem)


def redacted(text: str) -> str:
    return _KEY.sub("lk_…", text)


def keep_out_of_logs() -> None:
    for name in _LOGGERS:
        logging.getLogger(name).addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    record.msg, record.args = redacted(record.getMessage()), None
    if record.exc_info:
        record.exc_text = redacted(logging.Formatter().formatException(record.exc_info))
    return True


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
