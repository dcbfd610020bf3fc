import random

from apps.pois.tables import poi_table
from tests.apps.pois.entering import add, edit, listed, point, undo


def test_history_says_who_changed_what(owner, editor, viewer):
    poi = add(owner, name="Old")
    add(owner, name="Other")
    edit(editor, poi, name="New", category="den")
    latest, first = viewer.rows(f"changes/?poi={poi['id']}")
    assert (first["author"], first["summary"]) == ("owner", "Added Old")
    assert (latest["author"], latest["summary"]) == ("editor", "Edited Old: name")
    (entry,) = viewer.get(f"changes/{latest['id']}/").json()["entries"]
    assert (entry["before"]["name"], entry["after"]["name"]) == ("Old", "New")


def test_an_undo_never_loses_a_later_edit(owner, editor):
    made = add(owner, name="Old")
    later = edit(editor, made, name="New").json()
    assert undo(owner, made).status_code == 409
    assert listed(owner) == ["New"]
    assert undo(owner, later).status_code == undo(owner, made).status_code == 200
    assert undo(owner, made).status_code == 409
    assert listed(owner) == []


def test_any_run_of_changes_can_be_undone_and_redone(project, owner):
    def state():
        return poi_table(project).rows()

    chance, steps, states = random.Random(1), [], [state()]
    for number in range(25):
        pois = owner.rows("pois/")
        ids = [poi["id"] for poi in chance.sample(pois, min(len(pois), 2))]
        match chance.choice(["add", "add", "move", "bulk", "delete"]) if pois else "add":
            case "add":
                made = add(owner, name=f'"{number}",\n')
            case "move":
                made = edit(owner, chance.choice(pois), geometry=point(number, 1)).json()
            case "bulk":
                made = owner.post("pois/edit/", {"ids": ids, "set": {"name": number}}).json()
            case "delete":
                made = owner.post("pois/delete/", {"ids": ids}).json()
        steps.append(made)
        states.append(state())

    for expected in (states[-2::-1], states[1:], states[-2::-1]):
        steps = steps[::-1]
        for index, wanted in enumerate(expected):
            steps[index] = undo(owner, steps[index]).json()
            assert state() == wanted


def test_a_project_can_be_deleted_with_its_history(project, owner):
    undo(owner, add(owner))
    assert owner.delete(f"/api/v1/projects/{project.pk}/").status_code == 204
