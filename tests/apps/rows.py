"""A project that has something of everything."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.samples import as_csv, commute

COLLECTIONS = [
    *("members", "invitations", "jobs", "uploads", "subjects", "devices"),
    *("deployments", "marks", "places", "runs", "pois", "checks"),
    *("changes", "poi-imports", "check-imports", "labels", "device-keys", "feeds"),
    *("alerts", "channels", "speed-limits", "label-imports"),
]
# Values for the parameters of URLs that are not the id of a row.
NAMES = {
    **dict.fromkeys(["name", "output", "analysis", "collection"], "stays"),
    "parameter": "roaming_m",
}


def fill(owner):
    """Make one row of each collection, and return their ids."""
    owner.upload(as_csv(commute()))
    run = owner.refresh()
    subject, time = owner.subjects()["a"]["id"], "2024-03-04T06:00Z"
    destination = owner.rows(run["outputs"]["destinations"])[0]["destination"]
    owner.post("places/", {"name": "Home", "run": run["id"], "destinations": [destination]})
    owner.post("marks/", {"subject": subject, "start": time, "end": time, "verdict": "keep"})
    owner.post("deployments/", {"device": "a", "subject": "a"})
    owner.post("pois/", {"category": "den", "geometry": {"type": "Point", "coordinates": [1, 2]}})
    owner.post("checks/", {"subject": subject, "time": time, "value": "kill"})
    owner.post(
        "labels/",
        {"subject": subject, "kind": "event", "start": time, "end": time, "value": "none"},
    )
    imports = dict.fromkeys(["poi-imports/", "check-imports/", "speed-limits/"], ())
    for url, fields in (imports | {"label-imports/": {"kind": "mode"}}).items():
        owner.post(url, dict(fields, file=SimpleUploadedFile("a.csv", b"a")), format="multipart")
    owner.post("invitations/", {"role": "viewer"})
    owner.post("device-keys/", {"name": "phone"})
    owner.post("live/", {"fixes": [{"subject": "a", "time": time, "lon": 11, "lat": 46}]})
    owner.project.channels.create(kind="email", target="desk@example.org")
    episode = dict.fromkeys(["time", "start", "end"], time) | {"lon": 11, "lat": 46}
    owner.project.alerts.create(subject_id=subject, live=True, **episode)
    owner.refresh()
    return {name: owner.rows(f"{name}/")[0]["id"] for name in COLLECTIONS}
