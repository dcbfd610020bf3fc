import pytest
from django.core.exceptions import ImproperlyConfigured

from apps.explorer import basemaps


def image_hosts(response):
    [sources] = (
        each for each in response["Content-Security-Policy"].split("; ") if "img-src" in each
    )
    return {source for source in sources.split() if "//" in source}


def test_tile_servers_are_allowed_only_on_pages_with_a_map(project, owner, settings):
    settings.TILE_URL = "http://{s}.tiles.example:8080/{z}/{x}/{y}.png?key=1"
    hosts = image_hosts(owner.get(project.get_absolute_url()))
    assert {"https://tile.openstreetmap.org", "http://*.tiles.example:8080"} < hosts
    assert basemaps.opening() == "custom"
    assert image_hosts(owner.get("/")) == set()


def test_offline_names_no_other_host(project, owner, settings):
    settings.BASEMAP, settings.TILE_URL = "offline", "https://tiles.example/{z}/{x}/{y}.png"
    response = owner.get(project.get_absolute_url())
    assert image_hosts(response) == set()
    assert b"https://" not in response.content


def test_a_misspelt_setting_does_not_fall_back_to_a_public_server(settings):
    settings.BASEMAP = "ofline"
    with pytest.raises(ImproperlyConfigured, match="offline"):
        basemaps.opening()
