"""Limits on how often a user or an address may ask, counted in Redis for all web processes."""

import time
from functools import cache
from typing import TYPE_CHECKING

import redis
from django.conf import settings
from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from apps.projects.models import User

if TYPE_CHECKING:  # DRF imports this module while it defines APIView
    from rest_framework.views import APIView

PASSWORD_TRIES_AN_HOUR = 20


def over_limit(name: str, limit: int, window_s: int) -> bool:
    """Count one more of something, and say whether that is too many for this window."""
    key = f"rate {name} {int(time.time()) // window_s}"
    pipeline = _redis().pipeline()
    pipeline.incr(key)
    pipeline.expire(key, window_s)
    try:
        count, _ = pipeline.execute()
    except redis.RedisError:  # A broker that is down must not take the whole site with it.
        return False
    return count > limit


def guesses_too_often(user: User) -> bool:
    """Count a signed-in user's try at their own password."""
    return over_limit(f"password {user.pk}", PASSWORD_TRIES_AN_HOUR, 3_600)


def address_of(request: HttpRequest) -> str:
    """The client's address, which only the site's own proxies are trusted to state."""
    return BaseThrottle().get_ident(request)  # type: ignore[arg-type]


class EachUser(BaseThrottle):
    def allow_request(self, request: Request, view: "APIView") -> bool:
        who = request.user.pk or self.get_ident(request)
        return not over_limit(f"requests {who}", settings.REQUESTS_PER_MINUTE, 60)

    def wait(self) -> float:
        return 60 - time.time() % 60


@cache
def _redis() -> redis.Redis:
    url = settings.CELERY_BROKER_URL.replace("redis+socket://", "unix://")
    return redis.Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=None)
