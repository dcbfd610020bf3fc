"""Signed POSTs, as in the Standard Webhooks specification, to addresses that are safe to call."""

import base64
import hmac
import secrets
import socket
import ssl
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ipaddress import IPv6Address, ip_address, ip_network
from threading import Timer
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from lachesis import __version__

PATIENCE_S = 10
MOST_ADDRESSES = 3
_SECRET_PREFIX = "whsec_"
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
_AZURE_HOST = ip_address("168.63.129.16")  # looks public, and is each machine's own host
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # global to some releases of Python


class Undelivered(Exception):
    """Says why, in words for the project's owner."""


def new_secret() -> str:
    return _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix(_SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


def is_allowed(text: str) -> bool:
    """Whether an IP address is public, or lies in a network that the administrator allows."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_allowed(str(inner))
    if any(address in network for network in settings.WEBHOOK_NETWORKS):
        return True
    if isinstance(address, IPv6Address):
        return address in _GLOBAL_UNICAST and address.is_global
    is_special = address.is_multicast or address in _PROTOCOL_ASSIGNMENTS or address == _AZURE_HOST
    return address.is_global and not is_special


def checked_addresses(url: str) -> list[tuple[socket.AddressFamily, Any]]:
    """Where a URL's host is now. Refuses it if any of its addresses is not allowed."""
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        found = socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Undelivered("The server cannot find that host.") from None
    if not all(is_allowed(str(address[0])) for *_, address in found):
        raise Undelivered(
            "That host has a private address. An administrator can allow its network with "
            "LACHESIS_WEBHOOK_NETWORKS."
        )
    return [(family, address) for family, *_, address in found]


def post(url: str, secret: str, message_id: str, body: bytes) -> None:
    """Returns only if the answer is 2xx. No redirect is followed, and no proxy is used."""
    now = int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Lachesis/{__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": signature(secret, message_id, now, body),
    }
    try:
        with _connected(url) as plain:
            status = _exchange(plain, url, headers, body)
    except ssl.SSLError as error:
        raise Undelivered(f"The secure connection failed ({error.reason}).") from None
    except (OSError, HTTPException):
        raise Undelivered(f"It gave no proper answer within {PATIENCE_S} s.") from None
    if status // 100 != 2:
        advice = " Redirects are not followed." if status // 100 == 3 else ""
        raise Undelivered(f"It answered {status}.{advice}")


def _connected(url: str) -> socket.socket:
    """To an address that was checked. The name is not looked up again, as it could have moved."""
    for family, address in checked_addresses(url)[:MOST_ADDRESSES]:
        with suppress(OSError), socket.socket(family) as attempt:
            attempt.settimeout(PATIENCE_S)
            attempt.connect(address)
            return attempt.dup()
    raise Undelivered("It accepted no connection.")


def _exchange(plain: socket.socket, url: str, headers: dict[str, str], body: bytes) -> int:
    def hang_up() -> None:
        with suppress(OSError):
            plain.shutdown(socket.SHUT_RDWR)

    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    # A socket's timeout starts again with each byte, so it alone would let a slow answer last.
    (deadline := Timer(PATIENCE_S, hang_up)).start()
    try:
        with closing(kind(parts.netloc)) as connection:
            connection.auto_open, connection.sock = False, plain.dup()
            if parts.scheme == "https":
                context = ssl.create_default_context()
                connection.sock = context.wrap_socket(
                    connection.sock, server_hostname=parts.hostname
                )
            target = (parts.path or "/") + (parts.query and f"?{parts.query}")
            connection.request("POST", target, body, headers)
            with connection.getresponse() as response:
                return response.status
    finally:
        deadline.cancel()
