import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.travel.tables import event_labels, mode_labels, role_labels
from tests.samples import as_csv, commute


@pytest.fixture
def label(owner):
    """Makes the body of a label of Ann's, between two times of her first day."""
    owner.upload(as_csv(commute("Ann")))
    ann = owner.subjects()["Ann"]["id"]

    def making(value, start="08:00", end="08:30", kind="mode", **more):
        times = {"start": f"2024-03-04T{start}Z", "end": f"2024-03-04T{end}Z"}
        return {"subject": ann, "kind": kind, "value": value, **times, **more}

    return making


def values(member, query=""):
    return [each["value"] for each in member.rows(f"labels/?{query}")]


def test_labels_are_replaced_filtered_removed_and_brought_back(owner, project, label):
    first = owner.post("labels/", label("Bus")).json()
    many = [label("car"), label("Left turn", kind="event"), label("walk", "09:00", "09:10")]
    many += [label("driver", kind="role"), label("passenger", kind="role")]
    added = owner.post("labels/bulk/", {"labels": many}).json()
    assert (first["value"], added["summary"]) == ("bus", "Added 4 labels")
    tables = (
        table(project)["value"].to_list() for table in (mode_labels, event_labels, role_labels)
    )
    assert list(tables) == [["car", "walk"], ["left_turn"], ["passenger"]]
    assert values(owner, "kind=mode&until=2024-03-04T08:45Z") == ["car"]
    assert values(owner, f"subject={first['subject']}&since=2024-03-04T08:45Z") == ["walk"]

    assert len(owner.get(f"changes/{added['change']}/").json()["entries"]) == 4
    owner.post(f"changes/{added['change']}/undo/")
    assert values(owner) == ["bus"]
    url = f"labels/{first['id']}/"
    edit = {"version": first["version"]}
    assert "value" in owner.patch(url, edit | {"value": "driver"}).json()["fields"]
    assert owner.patch(url, edit | {"value": "train"}).json()["value"] == "train"
    assert owner.post("labels/delete/", {"ids": [first["id"]]}).json()["count"] == 1
    assert mode_labels(project).is_empty()


def test_labels_and_checks_keep_apart(owner, label):
    made = owner.post("labels/", body := label("bus")).json()
    assert "activities" not in owner.refresh()["outputs"]
    check = {"subject": body["subject"], "time": body["start"], "end": body["end"], "value": "kill"}
    owner.post("checks/", check)
    assert owner.delete(f"checks/{made['id']}/").status_code == 404
    assert [each["value"] for each in owner.rows("checks/")] + values(owner) == ["kill", "bus"]


def test_one_wrong_label_is_named_and_none_is_stored(owner, outsider, label):
    wrong = {
        "Label 2, value: Choose from: idle": label("driver"),
        "Label 2, end: This is not after": label("bus", "09:00", "09:00"),
        "Label 2, kind": label("kill", kind="activity"),
        "Label 2: ": "bus",
    }
    for message, body in wrong.items():
        refusal = owner.post("labels/bulk/", {"labels": [label("car"), body]})
        assert message in refusal.json()["fields"]["labels"]
    assert "no such subject" in outsider.post("labels/bulk/", {"labels": [label("car")]}).text
    assert outsider.post("labels/", label("car")).status_code == 400
    assert values(owner) == []


def test_a_correction_outlasts_other_settings_a_merge_and_a_withdrawal(owner, label):
    leg = max(owner.rows(owner.run("modes")["outputs"]["legs"]), key=lambda leg: leg["distance_m"])
    interval = {"start": leg["start"], "end": leg["end"]}
    for value in ("run", "train"):
        owner.post("labels/", label(value) | interval)
    [upload] = owner.rows("uploads/")
    owner.upload(as_csv(commute("Anna", first_day=5)), "later.csv")
    owner.post(f"subjects/{label('')['subject']}/merge/", {"into": owner.subjects()["Anna"]["id"]})

    legs = owner.rows(owner.run("modes", roaming_m=150)["outputs"]["legs"])
    corrected = [(each["subject"], each["mode"]) for each in legs if each["source"] == "label"]
    assert corrected == [("Anna", "train")]
    assert values(owner, "unmatched=true") == []
    owner.delete(upload["url"])
    [listed] = owner.rows("labels/?unmatched=true")
    assert listed["problem"] == "Nothing was recorded of this subject then."


def test_labels_that_match_nothing_are_listed(owner, label):
    at_home, at_night = label("driver", "06:10", "06:20", "role"), label("run", "20:00", "21:00")
    owner.post("labels/bulk/", {"labels": [at_home, at_night, label("car", "08:00", "08:20")]})
    assert values(owner, "unmatched=true") == []  # No run has seen them yet.
    owner.run("driver")
    assert values(owner, "unmatched=true") == ["driver", "run"]


def test_a_table_of_labels_is_asked_about_imported_once_and_undone(owner, label):
    def send(subject, **answers):
        rows = f"Subject;Start;End;Mode\n{subject};2024-03-04 09:00;2024-03-04 09:30;Tram\n"
        body = {"file": SimpleUploadedFile("diary.csv", rows.encode()), "kind": "mode", **answers}
        return owner.finish(owner.post("label-imports/", body, format="multipart"))

    asking = send("ann")
    assert [each["key"] for each in asking["request"]["questions"]] == ["timezone"]
    job = owner.finish(owner.post(f"{asking['url']}answers/", {"timezone": "+01:00"}))
    [stored] = owner.rows("labels/")
    assert (stored["value"], stored["start"]) == ("train", "2024-03-04T08:00:00Z")
    assert send("Ann", timezone="+01:00")["report"]["duplicates"] == 1
    assert "another time zone" in send("ann", timezone="UTC")["error"]
    assert "No subject is called 'Bo'" in send("Bo", timezone="UTC")["error"]
    assert "subject, start, end and role" in send("Ann", kind="role")["error"]
    owner.post(f"changes/{job['change']}/undo/")
    assert values(owner) == []
    assert send("ann", timezone="UTC")["report"]["new"] == 1


def send_rows(member, *rows):
    lines = [f"Ann,2024-03-04T{start}Z,2024-03-04T{end}Z,{mode}" for mode, start, end in rows]
    file = SimpleUploadedFile("diary.csv", "\n".join(["subject,start,end,mode", *lines]).encode())
    return member.finish(
        member.post("label-imports/", {"file": file, "kind": "mode"}, format="multipart")
    )


def test_an_old_file_finds_a_renamed_subject_and_undoes_no_correction(owner, label):
    rows = ("bus", "08:00", "08:30"), ("unknown", "09:00", "09:30")
    send_rows(owner, *rows)
    owner.post("labels/", correction := label("car"))
    owner.patch(f"subjects/{correction['subject']}/", {"name": "Anna"})
    assert send_rows(owner, *rows)["report"]["new"] == 0
    assert values(owner) == ["car"]


def test_later_rows_overrule_whatever_was_there_already(owner, project, label):
    def oldest_first():
        return mode_labels(project)["value"].to_list()

    whole, part, apart = ("08:00", "09:00"), ("walk", "08:20", "08:30"), ("run", "09:00", "09:30")
    send_rows(owner, ("bus", *whole), part, apart)
    mended = send_rows(owner, ("car", *whole), part, apart)
    assert oldest_first() == ["run", "car", "walk"]
    owner.post(f"changes/{mended['change']}/undo/")
    assert oldest_first() == ["bus", "walk", "run"]
    owner.post(
        "labels/bulk/", {"labels": [label("car", *whole), label(*part), label("bike", *whole)]}
    )
    assert oldest_first() == ["run", "walk", "bike"]
