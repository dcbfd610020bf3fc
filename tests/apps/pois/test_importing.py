import json

from tests.apps.pois.entering import add, edit, layer, listed, point, send, undo

WATER = layer(
    (point(31.1, -24), {"NAME": "Mazithi", "TYPE": "Dam", "CURRENT": "Open"}),
    (point(31.2, -24), {"NAME": "Kumana", "TYPE": "Trough", "CURRENT": "Open"}),
    (point(31.2, -24), {"NAME": "Old Kumana", "TYPE": "Trough", "CURRENT": "Closed"}),
    (None, {"NAME": "Lost", "TYPE": "Dam", "CURRENT": "Open"}),
)
OPEN = json.dumps({"CURRENT": ["open"]})


def import_water(member, content=WATER, **answers):
    return send(member, "poi-imports", "water.geojson", content, **answers)


def test_a_file_is_described_and_waits_for_a_choice(owner):
    job = import_water(owner)
    assert job["state"] == "needs_input"
    (described,) = job["request"]["layers"]
    assert (described["features"], described["suggested_category"]) == (4, "TYPE")

    job = owner.finish(owner.post(job["url"] + "answers/", {"category": "KIND"}))
    assert (job["state"], "no attribute 'KIND'" in job["error"]) == ("failed", True)
    job = owner.finish(owner.post(job["url"] + "answers/", {"filters": json.loads(OPEN)}))
    assert listed(owner) == ["Kumana", "Mazithi"]
    assert (job["report"]["new"], job["report"]["filtered_out"]) == (2, 1)
    assert "Lost" in job["report"]["skipped"][0]["feature"]
    assert owner.post(job["url"] + "answers/", {}).status_code == 400


def test_importing_again_adds_only_what_is_new(owner):
    import_water(owner, filters=OPEN)
    edit(owner, owner.rows("pois/")[0], name="Renamed", geometry=point(0, 0))
    for again in (
        import_water(owner, filters=OPEN),
        import_water(owner, filters=OPEN, fixed_category="water"),
        import_water(owner, WATER + b"\n", filters=OPEN),
    ):
        assert (again["report"]["new"], again["report"]["duplicates"]) == (0, 2)
        assert again["change"] is None
    import_water(owner, filters=json.dumps({"CURRENT": ["Closed"]}))
    assert listed(owner) == ["Kumana", "Old Kumana", "Renamed"]


def test_an_import_is_undone_as_one_step(owner):
    add(owner, name="Drawn")
    job = import_water(owner, category="TYPE")
    owner.delete(f"pois/{owner.rows('pois/?search=Mazithi')[0]['id']}/")
    assert undo(owner, job).status_code == 200
    assert listed(owner) == ["Drawn"]
    assert import_water(owner, category="TYPE")["report"]["new"] == 3


def test_bad_choices_and_files_are_refused(owner):
    assert send(owner, "poi-imports", "notes.txt", b"nothing here")["state"] == "failed"
    job = import_water(owner)
    for field, value in [("crs", "EPSG:1"), ("filters", ["Open"]), ("filters", {"a": ["\0"]})]:
        assert field in owner.post(job["url"] + "answers/", {field: value}).json()["fields"]
