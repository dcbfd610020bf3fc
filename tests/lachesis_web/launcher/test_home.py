import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from lachesis_web.home import Home, SetupError


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_racing_processes_agree_on_one_private_key(tmp_path):
    home = Home(tmp_path / "home")
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: home.secret_key(), range(8)))
    assert keys == {home.secret_key()}
    assert len(home.secret_key()) >= 50
    assert mode(home.path / "secret_key") == 0o600
    assert Home(tmp_path / "other").secret_key() not in keys


def test_data_is_private_inside_a_folder_that_is_not(tmp_path):
    (tmp_path / "files").mkdir()
    for folder in (tmp_path, tmp_path / "files"):
        folder.chmod(0o755)
    home = Home(tmp_path)
    assert {mode(folder) for folder in (home.files, home.cache, home.logs, home.run)} == {0o700}
    assert mode(tmp_path) == 0o755


def test_a_folder_that_anyone_can_write_to_is_refused(tmp_path):
    tmp_path.chmod(0o777)
    with pytest.raises(SetupError, match="Every user can write"):
        Home(tmp_path).secret_key()
    assert not any(tmp_path.iterdir())


def test_a_file_in_the_way_is_explained(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(SetupError, match="Cannot keep data in"):
        Home(tmp_path / "home").secret_key()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_home_is_refused(tmp_path):
    home = Home(tmp_path)
    os.chown(home.run, 65534, 65534)
    with pytest.raises(SetupError, match="belongs to another user"):
        home.secret_key()


def test_each_store_can_be_named_on_its_own(tmp_path, monkeypatch):
    home = Home(tmp_path)
    monkeypatch.delenv("DATABASE_URL", raising=False)
    monkeypatch.setenv("REDIS_URL", "redis://localhost/3")
    assert (home.database_url, home.redis_url) == (home.private_database_url, "redis://localhost/3")

    monkeypatch.setenv("DATABASE_URL", "postgis://localhost/own")
    monkeypatch.delenv("REDIS_URL")
    assert (home.database_url, home.redis_url) == (
        "postgis://localhost/own",
        home.private_redis_url,
    )


def test_two_spellings_name_one_home(tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LACHESIS_HOME", "link/")
    assert Home.from_environment() == Home(tmp_path.resolve() / "home")
