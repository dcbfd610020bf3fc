import base64
import json
import logging
from datetime import UTC, datetime, timedelta

import pytest

from apps.live.models import Fix, Key
from tests.apps.live.devices import Sender

WHEN = datetime(2024, 3, 4, 6, tzinfo=UTC)
UNIX = int(WHEN.timestamp())
FIX = {"time": "2024-03-04T07:00:00+01:00", "lon": 11.5, "lat": 46.25}


def stored(*columns):
    return list(Fix.objects.order_by("pk").values_list("time", "lon", "lat", *columns))


def basic(key):
    return {"Authorization": "Basic " + base64.b64encode(f"jane:{key}".encode()).decode()}


def test_owntracks_sends_kilometres_an_hour_and_gets_an_empty_list(owner):
    phone = Sender(owner, subject="Jane")
    location = {"_type": "location", "tst": UNIX, "lon": 11.5, "lat": 46.25, "vel": 36, "acc": 8}
    for body in (json.dumps(location), '{"_type": "status"}', ""):
        answer = phone.post(
            "/live/owntracks", body, content_type="application/json", headers=basic(phone.key)
        )
        assert (answer.status_code, answer.json()) == (200, [])
    assert stored("speed_mps", "accuracy_m") == [(WHEN, 11.5, 46.25, pytest.approx(10), 8)]
    assert owner.table("fixes/").select("subject", "device").rows() == [("Jane", "phone")]


def test_traccar_sends_knots_in_a_query_and_metres_a_second_in_json(owner):
    phone = Sender(owner)
    query = f"id={phone.key}&lat=46.25&lon=11.5&timestamp="
    coords = {"latitude": 46.25, "longitude": 11.5, "speed": 10, "heading": -1}
    location = {"timestamp": "2024-03-04T06:00:00.000Z", "coords": coords}
    form = "application/x-www-form-urlencoded"
    answers = [
        phone.post(f"/live/traccar?{query}{UNIX}&speed=19.43844&bearing=90"),
        phone.post("/live/traccar/", f"{query}2024-03-04+06%3A00%3A00&speed=-1", content_type=form),
        phone.get(f"/live/osmand?{query}{UNIX}000&speed_mps=10&bearing=NaN"),
        phone.get(f"/live/traccar?deviceid={phone.key}&location=46.25,11.5&timestamp={UNIX}"),
        phone.post("/live/traccar", {"device_id": phone.key, "location": location}),
        phone.get(f"/live/traccar?{query}{UNIX}&valid=false"),
        phone.post("/live/traccar", {"device_id": phone.key, "location": {"event": "heartbeat"}}),
    ]
    assert {each.status_code for each in answers} == {200}
    motion = [(pytest.approx(10), 90), (None, None), (10, None), (None, None), (10, None)]
    assert stored("speed_mps", "heading_deg") == [(WHEN, 11.5, 46.25, *each) for each in motion]


def test_a_phone_is_not_made_to_resend_a_hopeless_fix_but_keeps_what_could_be_read(owner):
    phone = Sender(owner)
    assert phone.get(f"/live/traccar?id={phone.key}&lat=400&lon=1").status_code == 200
    assert "lat" in owner.get(phone.url).json()["problem"]
    sealed = phone.post("/live/owntracks", {"_type": "encrypted"}, headers=phone.bearer)
    assert sealed.status_code == 400
    assert "encryption" in owner.get(phone.url).json()["problem"]
    assert stored() == []


def test_a_batch_is_stored_whole_or_refused_with_the_cause(owner):
    gateway, good = Sender(owner, gateway=True), FIX | {"subject": "a"}
    for bad, cause in [
        (good | {"time": "2024-03-04 06:00"}, "fixes[1].time: Input should have timezone"),
        (good | {"lat": 91}, "fixes[1].lat"),
        (good | {"speed": 3}, "speed_mps"),
        (good | {"subject": "a\0"}, "fixes[1].subject"),
        (FIX, "fixes[1] names no subject"),
    ]:
        answer = gateway.send(good, bad)
        assert answer.status_code == 400 and cause in answer.json()["detail"]
    assert "10000" in gateway.send(*[good] * 10_001).json()["detail"]
    assert gateway.send(good | {"subject": "x" * 5_000_000}).status_code == 413
    assert stored() == []
    receipt = gateway.send(good, good | {"lon": 0, "lat": 0}).json()
    assert receipt == {"stored": 1, "skipped": 1, "future": 0}


def test_the_map_shows_the_latest_fix_whatever_the_order_and_ignores_the_future(owner):
    phone = Sender(owner)
    phone.send(FIX)
    phone.send(FIX | {"time": WHEN - timedelta(hours=1), "lon": 1})
    ahead = phone.send(FIX | {"time": datetime.now(UTC) + timedelta(days=9), "lon": 2})
    assert ahead.json()["future"] == 1
    assert [(each["name"], each["lon"]) for each in owner.rows("feeds/")] == [("phone", 11.5)]
    assert len(stored()) == 3


def test_a_key_only_writes_only_as_its_device_and_only_until_revoked(project, owner):
    phone = Sender(owner)
    assert phone.key not in str([owner.rows("device-keys/"), *Key.objects.values()])
    root = f"/api/v1/projects/{project.pk}/"
    for path in ("", "feeds/", "fixes/", "device-keys/"):
        assert phone.get(root + path, headers=phone.bearer).status_code == 401
    assert phone.send(FIX | {"subject": "someone else"}).status_code == 400
    assert phone.send(FIX).status_code == 200
    owner.delete(phone.url)
    assert phone.send(FIX).status_code == 401
    assert phone.get(f"/live/traccar?id={phone.key}&lat=1&lon=1").status_code == 401
    assert len(stored()) == 1


def test_a_body_of_unstated_length_is_not_acknowledged(owner):
    phone = Sender(owner)
    chunked = phone.bearer | {"Transfer-Encoding": "chunked"}
    assert phone.generic("POST", "/live/owntracks", headers=chunked).status_code == 411


def test_keys_stay_out_of_logs(owner, caplog, monkeypatch):
    def crash(fields):
        raise RuntimeError(fields)

    phone = Sender(owner)
    phone.raise_request_exception = False
    monkeypatch.setattr("apps.live.protocols.traccar_query", crash)
    assert phone.get(f"/live/traccar?id={phone.key}").status_code == 500
    logging.getLogger("gunicorn.error").error("Error handling %s", f"/live/osmand?id={phone.key}")
    assert caplog.text.count("lk_…") >= 2
    assert phone.key not in caplog.text


def test_a_time_may_have_any_offset(owner):
    assert Sender(owner).send(FIX | {"time": "2024-03-05T02:00:00+20:00"}).status_code == 200
    assert stored() == [(WHEN, 11.5, 46.25)]
