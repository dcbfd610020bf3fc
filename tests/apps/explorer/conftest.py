import pytest

from lachesis.maps.plane import WORLD

SCREEN = {"west": 0, "north": 0, "width": WORLD, "height": WORLD, "pixel": 1}


@pytest.fixture
def fetch(owner):
    """Asks as the page does, about the whole world and the latest run, unless told otherwise."""

    def fetch(path, status=200, **query):
        root = f"/projects/{owner.project.pk}/workspace/"
        latest = owner.get(root).json()["latest"]
        response = owner.get(root + path, SCREEN | ({"run": latest} if latest else {}) | query)
        assert response.status_code == status, response.content
        return response if path.endswith(".png") else response.json()

    return fetch
