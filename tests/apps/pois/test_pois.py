import pytest

from tests.apps.pois.entering import add, edit, listed, point, undo

RIVER = {"type": "LineString", "coordinates": [[10.0, 45.0], [10.5, 45.123456789012], [12.0, 45.0]]}
BOW_TIE = {"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [1, 0], [0, 1], [0, 0]]]}


def test_a_poi_comes_back_as_it_was_given(editor, viewer):
    details = {"name": "<b>Sabie</b>", "hours": "sunset-sunrise", "valid_from": "2020-01-31"}
    made = add(editor, "river", RIVER, season="november to april", **details)
    read = viewer.get(f"pois/{made['id']}/").json()
    assert read == made
    assert read | details | {"geometry": RIVER, "season": "Nov-Apr", "author": "editor"} == read


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("geometry", point(500_000, 7_000_000)),
        ("geometry", {"type": "Point"}),
        ("geometry", {"type": "Polygon", "coordinates": []}),
        ("geometry", "POINT(1 2)"),
        ("season", "monsoon"),
        ("hours", "now and then"),
        ("category", " "),
        ("name", "\0"),
        ("valid_until", "2019-12-31"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(owner, field, value):
    poi = add(owner, valid_from="2020-01-01")
    for response in edit(owner, poi, **{field: value}), owner.post("pois/", poi | {field: value}):
        assert list(response.json()["fields"]) == [field]
    assert owner.rows("pois/") == [poi]
    assert len(owner.rows("changes/")) == 1


def test_a_polygon_that_crosses_itself_is_repaired(owner):
    assert add(owner, geometry=BOW_TIE)["geometry"]["type"] == "MultiPolygon"


def test_a_corner_can_move_inside_the_bounding_box(owner):
    def line(middle):
        return {"type": "LineString", "coordinates": [[0, 0], middle, [4, 4]]}

    poi = add(owner, geometry=line([1, 2]))
    assert edit(owner, poi, geometry=line([1, 2])).json() == poi
    assert edit(owner, poi, geometry=line([2, 1])).json()["geometry"] == line([2, 1])


def test_filters(owner):
    add(owner, "river", RIVER, name="Sabie")
    add(owner, "den", point(11, 46), name="100% sure")
    add(owner, "den", point(-179.5, 0), name="Fiji")
    assert listed(owner, "category=den") == ["100% sure", "Fiji"]
    assert listed(owner, "search=SAB") == listed(owner, "search=riv") == ["Sabie"]
    assert listed(owner, "search=%25") == ["100% sure"]
    assert listed(owner, "bbox=10.4,45.05,10.6,45.2") == ["Sabie"]
    assert listed(owner, "bbox=10.4,45.0,10.6,45.05") == []  # in its box, but not on it
    assert listed(owner, "bbox=179,-1,-179,1") == listed(owner, "bbox=179,-1,181,1") == ["Fiji"]
    assert owner.get("pois/?bbox=nan,1,2,3").status_code == 400
    nearest = owner.rows("pois/?bbox=9,44,12,46.2&nearest=true&geometry=false")
    assert [(poi["name"], "geometry" in poi) for poi in nearest] == [
        ("100% sure", False),
        ("Sabie", False),
    ]


def test_the_later_of_two_edits_at_once_is_refused(owner, editor):
    poi = add(owner, name="Old")
    assert edit(editor, poi, name="Theirs").status_code == 200
    clash = edit(owner, poi, name="Mine")
    assert (clash.status_code, "editor has changed" in clash.json()["detail"]) == (409, True)
    assert owner.delete(f"pois/{poi['id']}/?version={poi['version']}").status_code == 409
    assert "version" in owner.patch(f"pois/{poi['id']}/", {"name": "Blind"}).json()["fields"]
    assert listed(owner) == ["Theirs"]


def test_bulk_edits_and_deletions_are_one_step_each(owner, outsider):
    first, *_ = (add(owner, category, name=category) for category in ("pan", "dam", "den"))
    theirs = add(outsider, "pan")
    edited = owner.post("pois/edit/", {"filter": {"search": "a"}, "set": {"season": "winter"}})
    assert edited.json()["count"] == 2
    deleted = owner.post("pois/delete/", {"ids": [first["id"], theirs["id"]]}).json()
    assert listed(owner, field="season") == ["", "winter"]
    assert outsider.rows("pois/") == [theirs]

    assert undo(owner, deleted).status_code == undo(owner, edited.json()).status_code == 200
    assert listed(owner, field="season") == ["", "", ""]


@pytest.mark.parametrize(
    "body", [{}, {"filter": {"categories": ["pan"]}}, {"filter": {"category": []}}, {"id": []}]
)
def test_a_slip_does_not_delete_everything(owner, body):
    add(owner)
    assert owner.post("pois/delete/", body).status_code == 400
    assert len(owner.rows("pois/")) == 1


def test_a_sketch_merges_close_points_and_clips_lines(owner):
    for lon in (10.3, 10.30001, 10.7):
        add(owner, "pan", point(lon, 45.5))
    add(owner, "river", RIVER)
    sketch = owner.get("pois/sketch/?bbox=10,45,11,46").json()
    assert sorted(round(lon, 2) for lon, _ in sketch["dots"]["pan"]) == [10.3, 10.7]
    assert max(lon for lon, _ in sketch["shapes"]["river"][0]["coordinates"]) == 11
    assert owner.get("pois/sketch/?bbox=10,45,11,46&category=river").json()["dots"] == {}


def test_the_date_line_is_no_edge(owner):
    assert owner.get("pois/extent/").json() == {"bbox": None}
    assert owner.get("sites/sketch/?bbox=0,0,1,1").json()["dots"] == {}
    add(owner, "reef", {"type": "LineString", "coordinates": [[179, 0], [181, 1]]}, name="Reef")
    add(owner, "nest", point(-178, 0.5))
    assert owner.get("pois/extent/").json() == {"bbox": [179, 0, 182, 1]}
    for side in ("179.2,0,179.8,1", "-179.8,0,-179.2,1"):
        assert listed(owner, f"bbox={side}") == ["Reef"]
        assert list(owner.get(f"pois/sketch/?bbox={side}").json()["shapes"]) == ["reef"]


def test_categories_fall_back_on_the_starter_sets(owner):
    def mapping():
        return {
            row["category"]: (row["activity"], row["origin"]) for row in owner.rows("categories/")
        }

    add(owner, "Earth_Dam")
    add(owner, "midden")
    before = {"Earth_Dam": ("drinking", "starter"), "midden": ("midden", "itself")}
    assert mapping() == before
    rows = [{"category": "earth dam", "activity": "Bathing"}]
    assigned = owner.post("categories/", {"categories": rows}).json()
    assert mapping() == before | {"Earth_Dam": ("bathing", "project")}
    assert owner.post("categories/", {"categories": rows}).json()["change"] is None
    undo(owner, assigned)
    assert mapping() == before
    assert "cafe" in [row["category"] for row in owner.rows("categories/?starter=people")]
