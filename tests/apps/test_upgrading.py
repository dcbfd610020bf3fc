"""Projects stored by each release must open whole in this one.

To store one at a release, run this file with LACHESIS_STORE_PROJECT=1. Never change an earlier one.
"""

import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest

import lachesis
from apps.projects.models import Project
from lachesis.simulate.drives import Phone, simulate_drive
from lachesis_web.backups.restoring import restore
from lachesis_web.backups.saving import back_up
from tests.apps.conftest import Member
from tests.apps.rows import COLLECTIONS, fill
from tests.samples import as_csv, commute

STORED = Path(__file__).with_name("stored")
# These change with the passing of time.
FLEETING = {"invitations", "feeds"}
ANALYSES = ["routine", "driving-profile", "activities", "sites", "quality", "trips"]


def answer(member, url):
    response = member.get(url)
    assert response.status_code == 200, (url, response.content)
    if response["Content-Type"].endswith("json"):
        return json.loads(response.getvalue())
    return hashlib.sha256(response.getvalue()).hexdigest()


def known_part(now, then):
    """What a later version answers, less the keys that it has added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_part, now, then))
    return now


@pytest.mark.parametrize("backup", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_stored_project_opens_whole_and_can_be_worked_on(transactional_db, backup):
    restore(backup)
    owner = Member("owner", Project.objects.get())
    for url, then in json.loads(
        gzip.decompress(backup.with_suffix(".json.gz").read_bytes())
    ).items():
        assert known_part(answer(owner, url), then) == then, url
    assert owner.upload(as_csv(commute("later")))["state"] == "done"
    assert owner.run("driving")["state"] == "done"


if os.environ.get("LACHESIS_STORE_PROJECT"):

    def test_storing_this_version(owner, viewer):
        drive = simulate_drive(route=700, phone=Phone(rate_hz=10), events=["brake"], seed=1)
        owner.upload(as_csv(drive.fixes.with_columns(weather=7)), "drive.csv")
        owner.upload(as_csv(drive.sensors), "phone.csv")
        fill(owner)
        asked = owner.post(
            "runs/",
            {"analysis": ANALYSES[0], "also": ANALYSES[1:], "params": {"synthesized_weeks": 1}},
        )
        runs = [owner.finish(asked), owner.run("look-ahead")]
        assert [run["state"] for run in runs] == ["done", "done"]

        urls = [f"{name}/" for name in COLLECTIONS if name not in FLEETING]
        urls += [f"{each['url']}original/" for each in owner.rows("uploads/")]
        urls += ["fixes/?format=geojson"]
        urls += [url for run in runs for url in [*run["outputs"].values(), *run["models"].values()]]
        answers = {url: answer(owner, url) for url in urls}
        STORED.mkdir(exist_ok=True)
        back_up(STORED / f"{lachesis.__version__}.zip")
        text = json.dumps(answers).encode()
        (STORED / f"{lachesis.__version__}.json.gz").write_bytes(gzip.compress(text))
