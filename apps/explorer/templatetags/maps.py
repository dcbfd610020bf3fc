from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from django import template
from django.conf import settings
from django.templatetags.static import static

from apps.explorer import basemaps

register = template.Library()

_KIT = (
    "state",
    "leaflet/turns",
    "project",
    "parts",
    "palette",
    "controls",
    "table",
    "travel",
    "subjects",
    "labels",
)
_BORROWED = (
    *(f"kit/{name}.js" for name in _KIT),
    *(f"kit/charts/{name}.js" for name in ("bars", "scatter", "plot", "scales")),
    *(f"pois/{name}.js" for name in ("categories", "map/sketch", "map/geojson")),
)


@register.simple_tag
@cache
def workspace_modules() -> list[str]:
    """Named up front, they load side by side rather than one import after another."""
    root = Path(settings.STATICFILES_DIRS[0])
    own = (path.relative_to(root).as_posix() for path in sorted(root.glob("explorer/**/*.js")))
    return [static(path) for path in (*own, *_BORROWED)]


@register.simple_tag
def basemap_settings() -> dict[str, Any]:
    return {
        "layers": {name: asdict(layer) for name, layer in basemaps.offered().items()},
        "opening": basemaps.opening(),
        "outlines": static("vendor/natural-earth/world-50m.json"),
    }
