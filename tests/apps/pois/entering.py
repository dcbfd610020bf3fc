"""Shorthand for entering POIs and checks over REST."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile


def point(lon, lat):
    return {"type": "Point", "coordinates": [lon, lat]}


def add(member, category="den", geometry=None, **fields):
    body = {"category": category, "geometry": geometry or point(11, 46), **fields}
    response = member.post("pois/", body)
    assert response.status_code == 201, response.content
    return response.json()


def edit(member, poi, **fields):
    return member.patch(f"pois/{poi['id']}/", {"version": poi["version"], **fields})


def undo(member, made):
    return member.post(f"changes/{made['change']}/undo/")


def listed(member, query="", field="name"):
    return sorted(poi[field] for poi in member.rows(f"pois/?{query}"))


def send(member, collection, name, content, **answers):
    body = {"file": SimpleUploadedFile(name, content), **answers}
    return member.finish(member.post(f"{collection}/", body, format="multipart"))


def layer(*features):
    """GeoJSON, from pairs of a geometry and its attributes."""
    features = [
        {"type": "Feature", "geometry": geometry, "properties": attributes}
        for geometry, attributes in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
