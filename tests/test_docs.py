"""The docs' examples, run as they stand on small files with their names."""

import gzip
import os
import re
import shlex
import subprocess
import zipfile
from itertools import pairwise
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

import lachesis
from lachesis.simulate.demos.commuters import demo_fixes
from lachesis.simulate.drives import Phone, simulate_drive
from lachesis_web.cli import app
from tests.programs import folder_with
from tests.samples import as_csv, commute
from tests.services import LACHESIS

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").rglob("*.md"), key=lambda page: (page.name != "api.md", page.name))
# These need libraries that Lachesis does not.
OTHER_TOOLS = "geopandas."
WITHOUT_SERVER = re.compile(
    r"^(?:lachesis|\./run) ((?:analy[sz]es?|chart|export|inspect|simulate|tabulate)\b.*)", re.M
)


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    anna = demo_fixes(seed=0).filter(subject="commuter-1").with_columns(subject=pl.lit("anna"))
    small, drive = as_csv(commute("W0610")), simulate_drive(route=2_000, phone=Phone(), seed=1)
    samples = drive.sensors.select("time", r"^[ag][xyz]$")
    ride = as_csv(samples.join(drive.fixes.select("time", "lon", "lat"), "time", "left"))
    point = b"name,category,lon,lat\nSpring,water,11,46\n"
    files = dict.fromkeys(["buffalo.csv", "bears.csv", "taxis.csv", "today.csv"], small) | {
        "tracks.csv": as_csv(anna),
        "collars/a.csv": small,
        "collar.csv": small.replace(b"Z,", b","),
        "buffalo.csv.gz": gzip.compress(small),
        "drive.csv": ride,
        "toolbox.csv": b"time,gFx,gFy,gFz\n"
        + b"".join(b"10:00:%02d:%03d,0,0,1\n" % divmod(ms, 1_000) for ms in range(0, 9_000, 40)),
    }
    (folder / "collars").mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for name, content in {"collars": small, "tracks": small, "ride": ride, "rivers": point}.items():
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            archive.writestr(f"{name}.csv", content)
    lachesis.export(pl.read_csv(point), folder / "pans.gpkg")
    return folder


def run_python(page):
    names = {"lachesis": lachesis}
    for code in examples(page, "python"):
        if not code.startswith(OTHER_TOOLS):
            exec(compile(code, page, "exec"), names)
    return names


@pytest.mark.parametrize(
    "page", [page for page in DOCS[1:] if examples(page, "python")], ids=lambda page: page.stem
)
def test_python_examples_raise_nothing(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    run_python(page)


def commands(page):
    script = "".join(examples(page, "sh")).replace("\\\n", "")
    return [shlex.split(line, comments=True) for line in WITHOUT_SERVER.findall(script)]


def stand_in(words, option, folder):
    """What a command could be given under `option`, which is None for its tracks."""
    span = "subject,start,end,{}\nW0610,2024-03-04T08:00Z,2024-03-04T08:20Z,{}\n"
    place = "name,category,TYPE,CURRENT,lon,lat\nSpring,water,water,Open,11,46\n"
    place += "Pan,water,water,Open,11.05,46.02\n"
    tables = {
        "pois": place,
        "places": place,
        "checks": "subject,time,activity\nW0610,2024-03-04T07:00Z,kill\n",
        "mode_labels": span.format("mode", "car"),
        "role_labels": span.format("role", "driver"),
        "speed_limits": 'maxspeed,geometry\n50,"LINESTRING (11 46, 11.05 46.02)"\n',
    }
    if option in tables:
        return tables[option].encode()
    has_sensors = option == "sensors" or any(word.startswith("driving") for word in words)
    return (folder / ("drive.csv" if has_sensors else "buffalo.csv")).read_bytes()


def save(csv, path):
    """As it is, mostly, since readers go by what a file holds and not by its name."""
    path = path if path.suffix else path / "a.csv"
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".geojson":
        lachesis.export(pl.read_csv(csv, try_parse_dates=True), path)
    else:
        path.write_bytes(csv)


def files_read(words):
    """Each path that a command reads, with the option or input that names it."""
    if words[0] in ("chart", "tabulate"):  # They read what an earlier command wrote.
        return
    for before, word in pairwise(words[words[0] == "analyze" :]):
        if before == "--input":
            name, _, path = word.partition("=")
            yield path.partition("?")[0], name
        elif before in ("--like", "--pois"):
            yield word, before.removeprefix("--")
        elif not before.startswith("--") and not word.startswith("--"):
            yield word, None


@pytest.mark.parametrize(
    "page", [*filter(commands, [ROOT / "README.md", *DOCS])], ids=lambda page: page.stem
)
def test_commands_succeed(page, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for words in commands(page):
        for name, option in files_read(words):
            if not Path(name).exists():
                save(stand_in(words, option, folder), Path(name))
        ran = CliRunner().invoke(app, words, catch_exceptions=False)
        assert ran.exit_code == 0, (words, ran.output)


def run_shell(pages, folder, variables):
    """Returns the variables and functions that the examples leave, for those of later pages."""
    blocks = [
        code for page in pages for code in examples(page, "sh") if re.search("call|curl", code)
    ]
    script = "\n".join(["set -aeuo pipefail", *blocks, "env -0 >.variables"])
    script = script.replace("http://127.0.0.1:8000", variables["SERVER"])
    ran = subprocess.run(
        ["bash", "-c", script.replace("./run", "lachesis")],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert ran.returncode == 0, ran.stdout[-500:] + ran.stderr
    return dict(each.split("=", 1) for each in (folder / ".variables").read_text().split("\0")[:-1])


def test_rest_examples_run_one_after_another(server, folder, monkeypatch):
    path = os.pathsep.join(
        [str(folder_with("jq")), str(Path(LACHESIS[0]).parent), os.environ["PATH"]]
    )
    variables = run_shell(DOCS[:1], folder, server.env | {"PATH": path, "SERVER": server.url})
    expected = lachesis.analyze("stays", folder / "tracks.csv", roaming_m=100)["stays"]
    assert pl.read_csv(folder / "stays.csv").height == expected.height
    for name in ("API", "TOKEN", "PROJECT"):
        monkeypatch.setenv(name, variables[name])
    assert len(run_python(DOCS[0])["stays"]) == expected.height
    run_shell(DOCS[1:], folder, variables)
