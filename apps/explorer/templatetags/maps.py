from dataclasses import asdict
from typing import Any

from django import template
from django.templatetags.static import static

from apps.explorer import basemaps

register = template.Library()


@register.simple_tag
def basemap_settings() -> dict[str, Any]:
    return {
        "layers": {name: asdict(layer) for name, layer in basemaps.offered().items()},
        "opening": basemaps.opening(),
        "outlines": static("vendor/natural-earth/world-50m.json"),
    }
