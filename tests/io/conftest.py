import pytest

from lachesis.io import text


@pytest.fixture
def write(tmp_path):
    def write(content, name="track.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few rows span several chunks."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
