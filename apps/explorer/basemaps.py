"""The background layers on offer, and the policy that lets a page fetch their tiles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from csp.decorators import csp_update
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpResponseBase

OUTLINES = "outlines"
# Like OUTLINES, but with no other layer on offer, so that no other host is ever asked for a tile.
OFFLINE = "offline"

_OPENSTREETMAP = (
    '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors'
)


@dataclass(frozen=True)
class Basemap:
    title: str
    url: str
    credit: str  # HTML
    max_zoom: int


PUBLIC = {
    "street": Basemap(
        "Street", "https://tile.openstreetmap.org/{z}/{x}/{y}.png", _OPENSTREETMAP, 19
    ),
    "topographic": Basemap(
        "Topographic",
        "https://{s}.tile.opentopomap.org/{z}/{x}/{y}.png",
        f'{_OPENSTREETMAP}, SRTM. Style © <a href="https://opentopomap.org">OpenTopoMap</a> '
        "(CC BY-SA)",
        17,
    ),
    # The 2016 mosaic is CC BY. Later ones are for non-commercial use only.
    "imagery": Basemap(
        "Imagery",
        "https://tiles.maps.eox.at/wmts/1.0.0/s2cloudless_3857/default/g/{z}/{y}/{x}.jpg",
        '<a href="https://cloudless.eox.at">EOxCloudless</a> by EOX IT Services GmbH '
        "(Contains modified Copernicus Sentinel data 2016)",
        14,
    ),
}


def offered() -> dict[str, Basemap]:
    if settings.BASEMAP == OFFLINE:
        return {}
    custom = {"custom": Basemap("Custom", settings.TILE_URL, "", 20)} if settings.TILE_URL else {}
    return custom | PUBLIC


def opening() -> str:
    """The name of the layer that maps open with."""
    names = [*offered(), OUTLINES]
    if settings.BASEMAP in ("", OFFLINE):
        return names[0]
    if settings.BASEMAP not in names:
        raise ImproperlyConfigured(f"LACHESIS_BASEMAP must be {', '.join(names)} or {OFFLINE}.")
    return str(settings.BASEMAP)


def shows_map(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Let a view's page load images from the tile servers."""

    @wraps(view)
    def allowing_tiles(*args: Any, **kwargs: Any) -> HttpResponseBase:
        addresses = (urlsplit(each.url.replace("{s}", "*")) for each in offered().values())
        origins = [f"{each.scheme or 'https'}://{each.netloc}" for each in addresses if each.netloc]
        return csp_update({"img-src": origins})(view)(*args, **kwargs)

    return allowing_tiles
