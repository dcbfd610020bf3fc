import json
import subprocess
import sys

import polars as pl
import pytest
import shapely
from polars.testing import assert_frame_equal

import lachesis
from tests.samples import as_csv, commute
from tests.services import LACHESIS


@pytest.fixture
def run(tmp_path):
    (tmp_path / "a.csv").write_bytes(as_csv(commute("a"), commute("b"), commute("b").head(2)))
    (tmp_path / "local.csv").write_text("animal,date,lon,lat\nx,01/02/2024 10:00,11,46\n")
    return lambda *words, command=LACHESIS: subprocess.run(
        [*command, *words], cwd=tmp_path, capture_output=True, text=True
    )


def test_inspect_counts(run):
    summary = json.loads(run("inspect", "a.csv", "--json").stdout)
    assert {
        key: summary[key] for key in ("fixes", "duplicates", "subjects", "first", "skipped")
    } == {
        "fixes": 2 * commute().height + 2,
        "duplicates": 2,
        "subjects": 2,
        "first": "2024-03-04T06:00:00Z",
        "skipped": {},
    }
    assert "2 duplicates" in run("inspect", "a.csv").stdout


def test_an_open_question_names_its_option(run):
    asked = run("inspect", "local.csv")
    assert asked.returncode == 2
    assert "--timezone" in asked.stderr
    assert "--date-order" in asked.stderr
    answered = run("inspect", "local.csv", "--json", "--timezone", "+01:00", "--date-order", "dmy")
    assert json.loads(answered.stdout)["first"] == "2024-02-01T09:00:00Z"


@pytest.mark.parametrize(
    ("name", "key", "value"), [("stays", "roaming_m", 90), ("northmost", "how_many", 3)]
)
def test_analyze_writes_what_a_notebook_gets(run, tmp_path, name, key, value):
    assert run("analyze", name, "a.csv", "--out", "out", "--set", f"{key}={value}").returncode == 0
    expected = lachesis.analyze(name, tmp_path / "a.csv", **{key: value})
    written = pl.read_csv(tmp_path / "out" / f"{name}.csv", schema=expected[name].schema)
    assert_frame_equal(written, expected[name])
    assert (tmp_path / "out" / "methods.txt").read_text().strip() == expected.methods
    assert key in run("analyses").stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["naps", "a.csv"], "no analysis"),
        (["stays", "missing.csv"], "missing.csv"),
        (["stays", "a.csv", "--set", "roaming_m"], "KEY=VALUE"),
        (["stays", "a.csv", "--set", "roaming_m=far"], "roaming_m"),
        (["stays", "a.csv", "--timezone", "Mars"], "Mars"),
        (["destinations", "a.csv", "--input", "places=a.csv"], "polygon"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(run, tmp_path, words, said):
    refused = run("analyze", *words, "--out", "out")
    assert (refused.returncode, said in refused.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_folder_that_cannot_be_made_is_named(run):
    refused = run("analyze", "stays", "a.csv", "--out", "a.csv/out")
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)
    assert "a.csv/out" in refused.stderr


def test_export_converts_with_flags_and_stops(run, tmp_path):
    assert run("export", "a.csv", "--out", "a.parquet").returncode == 0
    assert pl.read_parquet(tmp_path / "a.parquet")["stop"].max() == 5


def test_analyze_loads_no_server_and_no_pandas(run):
    imports = run(
        "analyze",
        "stays",
        "a.csv",
        "--out",
        "out",
        command=[sys.executable, "-X", "importtime", *LACHESIS],
    )
    loaded = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert "polars" in loaded
    assert not loaded & {"django", "celery", "pandas", "pyproj", "pyogrio"}


def test_an_input_is_never_overwritten(run, tmp_path):
    original = (tmp_path / "a.csv").read_bytes()
    (tmp_path / "stays.csv").write_bytes(original)
    for words in (
        ["export", "a.csv", "--out", "./a.csv"],
        ["analyze", "stays", "stays.csv", "--out", "."],
    ):
        refused = run(*words)
        assert (refused.returncode, "one of the inputs" in refused.stderr) == (2, True)
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "stays.csv").read_bytes() == original


def test_one_row_is_counted_in_the_singular(run):
    said = run("inspect", "local.csv", "--timezone", "UTC", "--date-order", "dmy").stdout
    assert "local.csv: CSV, 1 fix\n" in said


def test_version(run):
    assert run("--version").stdout == f"lachesis {lachesis.__version__}\n"


def test_a_repeated_input_is_joined_and_a_repeated_setting_is_refused(run, tmp_path):
    stays = lachesis.analyze("stays", tmp_path / "a.csv")["stays"]
    for name, (lon, lat) in zip(("flat", "desk"), stays["lon", "lat"].rows(), strict=False):
        area = shapely.Point(lon, lat).buffer(0.001).wkt
        (tmp_path / f"{name}.csv").write_text(f'name,wkt\n{name},"{area}"\n')
    command = ["analyze", "destinations", "a.csv", "--out", "out"]
    run(*command, "--input=places=flat.csv", "--input=places=desk.csv")
    assert {"flat", "desk"} <= set(pl.read_csv(tmp_path / "out/destinations.csv")["name"])
    refused = run(*command, "--set=scale_m=100", "--set=scale_m=200")
    assert refused.returncode == 2 and "scale_m both as 100 and as 200" in refused.stderr
