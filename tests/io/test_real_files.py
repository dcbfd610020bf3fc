"""Real files give their publishers' counts and time ranges."""

import json
import zipfile
from datetime import datetime, timedelta

import pytest

from lachesis.errors import InputError
from lachesis.io import Reading
from tests.io.samples import asked, read
from tests.shared_data import real_file


def check(path, count, first, last, **answers):
    if not count:
        with pytest.raises(InputError, match=r"no usable fixes|no date"):
            read(path, **answers)
        return None
    fixes, report = read(path, **answers)
    assert report.fixes == count, path
    for found, listed in ((report.first, first), (report.last, last)):
        assert abs(found - datetime.fromisoformat(listed.replace(" (local)", "Z"))) < timedelta(
            seconds=1
        ), path
    return fixes


def test_wildlife():
    listed = json.loads(real_file("wildlife/expected.json").read_text())["files"]
    for entry in (entry for entry in listed if "valid_fixes" in entry):
        path, answers = real_file(f"wildlife/{entry['file']}"), {}
        if "not stated" in entry["tz"]:
            answers["timezone"] = "UTC"
        if not entry["crs"].startswith("EPSG:4326"):
            answers["crs"] = entry["crs"]
        fixes = check(path, entry["valid_fixes"], entry.get("first"), entry.get("last"), **answers)
        if fixes is None:
            continue
        if answers:
            assert asked(path).keys() == answers.keys(), path
        assert fixes["subject"].n_unique() == entry["individuals"], path
        if "per_individual" in entry:
            assert dict(fixes["subject"].value_counts().rows()) == entry["per_individual"], path
        if "visible_false" in entry:
            assert fixes["flag"].count() == entry["visible_false"], path
        if "crs" not in answers:
            box = [fixes["lon"].min(), fixes["lat"].min(), fixes["lon"].max(), fixes["lat"].max()]
            assert box == pytest.approx(entry["bbox"], abs=1e-4), path


def test_formats(tmp_path):
    with zipfile.ZipFile(real_file("formats/formats.zip")) as archive:
        archive.extractall(tmp_path)
    for entry in json.loads(real_file("formats/expected.json").read_text()):
        path = tmp_path / entry["file"]
        answers = {"timezone": "Asia/Shanghai"} if path.suffix == ".xlsx" else {}
        if path.name == "google_Timeline_ios.json":
            assert read(path)[1].fixes == 2 * 26  # both ends of each visit
        else:
            check(path, entry["timed_fixes"], entry["first_utc"], entry["last_utc"], **answers)


@pytest.mark.parametrize(("folder", "count"), [("movebank", 7), ("roe_deer_vectronic", 5)])
def test_deployments_come_with_their_folder(folder, count):
    reading = Reading(real_file(f"wildlife/{folder}"))
    assert sum(map(len, reading)) > 0 and len(reading.deployments) == count


def test_taxis_with_no_header():
    path = real_file("fleet/shanghai_taxi_2007_native_sample.zip")
    fixes, report = read(path, **asked(path))
    assert (fixes["subject"].n_unique(), report.skipped) == (39, {})
