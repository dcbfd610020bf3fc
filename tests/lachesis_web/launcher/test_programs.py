import io
import json
import tarfile

import pytest

from lachesis_web.home import SetupError
from lachesis_web.launcher import programs

PACKAGES = {
    ("postgresql", "18.0"): ["bin/initdb", "bin/postgres"],
    ("postgis", "3.6.0"): ["lib/postgis.so"],
    ("redis-server", "8.0"): ["bin/redis-server"],
}


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A local channel of tiny packages with the real ones' names."""
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    records = {}
    for (name, version), paths in PACKAGES.items():
        record = {"name": name, "version": version, "build": "0", "build_number": 0}
        record |= {"subdir": "noarch", "depends": []}
        files = {"info/index.json": json.dumps(record), "info/files": "\n".join(paths)}
        file_name = f"{name}-{version}-0.tar.bz2"
        with tarfile.open(folder / file_name, "w:bz2") as archive:
            for path, text in (files | dict.fromkeys(paths, name)).items():
                member = tarfile.TarInfo(path)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        records[file_name] = record
    (folder / "repodata.json").write_text(json.dumps({"packages": records}))
    monkeypatch.setenv("LACHESIS_CONDA_CHANNEL", folder.parent.as_uri())
    monkeypatch.setenv("LACHESIS_PROGRAMS", str(tmp_path / "programs"))
    return folder


def test_a_failed_download_is_explained_and_the_next_one_heals_it(channel):
    package = channel / "postgis-3.6.0-0.tar.bz2"
    whole = package.read_bytes()
    package.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(SetupError, match=r"(?s)Could not install.*postgis.*try again"):
        programs.install()
    assert not programs.are_installed()

    package.write_bytes(whole)
    programs.install()
    assert (programs.prefix() / "lib/postgis.so").read_text() == "postgis"


def test_an_interrupted_installation_is_not_trusted(channel):
    (programs.prefix() / "bin").mkdir(parents=True)
    for program in ("initdb", "postgres", "redis-server"):
        (programs.prefix() / "bin" / program).write_text("half")
    programs.install()
    assert (programs.prefix() / "bin/postgres").read_text() == "postgresql"


def test_installed_programs_need_no_channel(channel):
    programs.install()
    (channel / "repodata.json").unlink()
    programs.install()
    assert programs.are_installed()
