from datetime import datetime, timedelta

import polars as pl
from django.utils import timezone

from apps.alerts.inbox import take_signs
from apps.alerts.models import Channel
from apps.alerts.rounds import Watcher
from apps.alerts.tasks import learn_places
from apps.jobs.runner import work_on
from apps.live.filing import file_if_free
from apps.tracks.store import table
from lachesis.alerts.tables import ALERTS
from lachesis.simulate.fleet import MONDAY, delivery_fleet
from tests.alerts.journeys import START, journey
from tests.samples import as_csv, commute


def test_an_episode_is_one_alert_through_restarts_and_filing(project, owner, arrive):
    track = journey(("drive", 10), ("stand", 90))
    assert arrive(track[:30]) == []
    (first,) = arrive(track[30:60])
    assert (first["subject_name"], first["causes"], first["live"]) == ("a", ["long_stop"], True)
    owner.post("live/", {"fixes": track[50:].to_dicts()})
    file_if_free(project)
    (later,) = arrive(minutes_later=0)
    assert (later["id"], later["end"]) == (first["id"], "2024-03-04T07:40:00Z")
    (silent,) = arrive(minutes_later=31)
    assert (silent["id"], silent["causes"]) == (first["id"], ["long_stop", "silence"])
    evidence = owner.get(f"alerts/{first['id']}/evidence/").json()
    assert len(evidence["actual"]) == track.height


def test_silence_is_timed_from_the_last_new_fix_and_can_be_switched_off(owner, arrive):
    track = journey(("drive", 10))
    arrive(track)
    assert arrive(track.tail(1), minutes_later=29) == []
    assert owner.get("watch/").json()["automatic_s"] == {"long_stop": 1800, "silence": 1800}
    assert owner.patch("watch/", {"silence_s": -1}).status_code == 400
    owner.patch("watch/", {"silence": False})
    assert arrive(minutes_later=31) == []
    owner.patch("watch/", {"silence": True})
    assert [each["reason"] for each in arrive(minutes_later=31)] == ["Sent no fix for 30 min."]
    assert len(arrive(minutes_later=600)) == 1


def test_alerts_and_feeds_are_narrowed_alike(owner, arrive):
    later = START + timedelta(days=1)
    arrive(journey(("stand", 40), subject="west", lon=-179.9))
    arrive(journey(("stand", 40), subject="east", start=later))
    for query, name in [
        ("subject=east", "east"),
        ("since=2024-03-05T00:00Z", "east"),
        ("until=2024-03-05T00:00Z", "west"),
        ("bbox=170,40,-170,50", "west"),
        ("bbox=10,40,12,50", "east"),
    ]:
        assert [each["subject_name"] for each in owner.rows(f"alerts/?{query}")] == [name]
        assert [each["name"] for each in owner.rows(f"feeds/?{query}")] == [name]


def test_fixes_that_were_only_held_back_clear_a_silence(owner, arrive):
    track = journey(("drive", 100), ("stand", 40))
    arrive(track[:10])
    (silent,) = arrive(minutes_later=31)
    assert owner.patch(f"alerts/{silent['id']}/", {"state": "cleared"}).status_code == 400
    assert [(each["causes"], each["state"]) for each in arrive(track[10:])] == [
        (["long_stop"], "open"),
        (["silence"], "cleared"),
    ]


def test_a_gap_is_cleared_only_once_late_fixes_have_filled_it(project, arrive):
    track = journey(("drive", 100))
    arrive(pl.concat([track[:10], track[95:]]))
    assert [each["state"] for each in arrive(track[10:50])] == ["open"]
    file_if_free(project)
    assert [each["state"] for each in arrive(track[50:70])] == ["cleared"]


def test_one_held_back_fix_neither_clears_a_long_silence_nor_raises_it_twice(arrive):
    track = journey(("drive", 200))
    arrive(track[:10])
    (silent,) = arrive(minutes_later=31)
    (same,) = arrive(pl.concat([track[10], track[190:]]))
    assert (same["id"], same["state"]) == (silent["id"], "open")


def test_a_cleared_silence_is_sent_no_more(owner, arrive):
    Channel.objects.create(project=owner.project, kind="email", target="ranger@example.org")
    track = journey(("drive", 100))
    arrive(track[:10])
    assert len(arrive(minutes_later=31)[0]["deliveries"]) == 1
    assert arrive(track[10:])[0]["deliveries"] == []


def test_the_latest_alert_of_each_subject(owner, arrive):
    track = journey(("stand", 40), ("drive", 40), ("stand", 40))
    newest, _, _ = arrive(pl.concat([track, journey(("stand", 40), subject="b", lon=12)]))
    latest = owner.rows("alerts/?latest=true&state=open")
    assert [each["subject_name"] for each in latest] == ["a", "b"]
    assert latest[0] == newest


def test_a_server_that_was_down_gives_devices_time_to_be_heard(owner, arrive):
    arrive(journey(("drive", 10)))
    watcher, back = Watcher(), timezone.now() + timedelta(hours=8)
    for minutes, alerts in [(0, 0), (3, 0), (6, 1)]:
        watcher.look(back + timedelta(minutes=minutes))
        assert len(owner.rows("alerts/")) == alerts


def test_dismissing_makes_a_place_known_but_hides_no_new_cause(owner, editor, arrive):
    first_visit = [("drive", 40), ("stand", 40), ("drive", 5), ("off", 60), ("back", 45)]
    track = journey(*first_visit, ("drive", 40), ("stand", 60))
    (alert,) = arrive(track[:81])
    dismissed = editor.patch(f"alerts/{alert['id']}/", {"state": "dismissed", "lon": 0}).json()
    assert (dismissed["handled_by"], dismissed["lon"]) == ("editor", alert["lon"])
    assert owner.rows("alerts/?state=open") == []
    (reopened,) = arrive(track[81:90])
    assert (reopened["state"], reopened["causes"]) == ("open", ["long_stop", "silence"])
    owner.post("alerts/decide/", {"alerts": [alert["id"]], "state": "dismissed"})
    assert [each["state"] for each in arrive(track[90:])] == ["dismissed"]


def test_a_diversion_that_joins_an_acknowledged_stop_is_sent(project, owner, arrive):
    channel = project.channels.create(kind="email", target="desk@example.org")
    (alert,) = arrive(journey(("stand", 40)))
    owner.patch(f"alerts/{alert['id']}/", {"state": "acknowledged"})
    off_route, later = pl.lit("off_route"), pl.col("end") + timedelta(minutes=5)
    sign = table(project.alerts.all(), ALERTS).with_columns(
        cause=off_route, causes=off_route, time=later, start=later, end=later
    )
    for _ in range(2):
        take_signs(project, None, sign)
    (joined,) = owner.rows("alerts/")
    assert (joined["state"], joined["causes"]) == ("open", ["long_stop", "off_route"])
    assert channel.deliveries.count() == 2


def test_places_become_known_with_nobody_looking(project, owner, arrive):
    owner.patch("watch/", {"silence": False})
    before = arrive(commute(days=3))
    file_if_free(project)
    learn_places()
    work_on(project.pk)
    assert before and len(arrive(commute(days=1, first_day=3))) == len(before)


def test_a_collar_in_a_drawer_raises_nothing_and_erased_fixes_take_their_alerts(owner, arrive):
    owner.post("deployments/", {"device": "a", "subject": "Bruno", "end": START - timedelta(1)})
    tracks = pl.concat(journey(("stand", 60), subject=each) for each in "ab")
    assert [each["subject_name"] for each in arrive(tracks)] == ["b"]
    owner.delete(f"feeds/{owner.rows('feeds/')[1]['id']}/")
    assert arrive(minutes_later=60) == []


def test_a_runs_alerts_and_live_ones_share_the_inbox(owner, arrive):
    fixes, diversions = delivery_fleet(vans=3, days=12, diversions=6, diverted_days=2, seed=3)
    is_live = pl.col("time") >= MONDAY + timedelta(days=11)
    upload = owner.upload(as_csv(fixes.filter(~is_live)))
    params = {"test_from": "2025-03-13T00:00Z", "predictor": "staying_put", "epochs": 0.01}
    assert owner.run("look-ahead", **params)["state"] == "done"
    from_run = owner.rows("alerts/")
    owner.patch(f"alerts/{from_run[0]['id']}/", {"state": "acknowledged"})

    alerts = arrive(fixes.filter(is_live))
    for subject, start, end, *_ in diversions.rows():
        own = (each for each in alerts if each["subject_name"] == subject)
        (alert,) = (each for each in own if start < datetime.fromisoformat(each["time"]) < end)
        assert (alert["cause"], alert["live"]) == ("off_route", start.day == 14)
    assert all(owner.get(f"alerts/{alert['id']}/evidence/").json().values())

    owner.run("look-ahead", **params)
    assert [(each["id"], each["state"]) for each in owner.rows("alerts/")] == [
        (each["id"], each["state"]) for each in alerts
    ]
    owner.delete(upload["url"])
    assert [each["id"] for each in owner.rows("alerts/")] == [
        each["id"] for each in alerts if each["live"]
    ]
