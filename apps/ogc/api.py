"""OGC API Features, Part 1: Core, with GeoJSON."""

import json
import re
from datetime import datetime
from typing import Any

import polars as pl
from django.http import Http404, HttpResponse
from django.urls import reverse
from drf_spectacular.authentication import BasicScheme
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from knox.auth import TokenAuthentication
from rest_framework import authentication, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from apps.ogc.collections import COLLECTIONS, Collection
from apps.ogc.paging import page
from apps.projects.rest import Conflict, ProjectView
from apps.runs.models import Run
from apps.runs.queries import BoxField
from apps.tracks.signals import wanting_fixes
from lachesis.errors import ParamError
from lachesis.tables.selecting import within

JSON, GEOJSON = "application/json", "application/geo+json"
STANDARD = "http://www.opengis.net/spec/ogcapi-features-1/1.0"
MAX_LIMIT = 50_000


class TokenAsPassword(authentication.BasicAuthentication):
    """GIS programs can all send a user name and a password. The name is ignored."""

    www_authenticate_realm = "Lachesis"

    def authenticate_credentials(self, userid: str, password: str, request: Any = None) -> Any:
        return TokenAuthentication().authenticate_credentials(password.replace("\0", "").encode())


class TokenAsPasswordScheme(BasicScheme):
    target_class = "apps.ogc.api.TokenAsPassword"
    priority = 0


class SpanField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        first, slash, last = str(data).partition("/")
        ends: list[datetime | None] = [
            None if end in ("", "..") else serializers.DateTimeField().to_internal_value(end)
            for end in (first, last if slash else first)
        ]
        return ends


class ItemsQuery(serializers.Serializer[Any]):
    limit = serializers.IntegerField(min_value=1, default=1_000, help_text="50,000 at most.")
    start = serializers.IntegerField(min_value=0, max_value=2**53, default=0, help_text="An id.")
    bbox = BoxField(required=False, help_text="West,south,east,north.")
    datetime = SpanField(required=False, help_text="A time, or FROM/TO with .. for an open end.")
    subject = serializers.CharField(required=False, help_text="A subject's name.")
    state = serializers.CharField(required=False, help_text="Given in the `next` link.")
    f = serializers.ChoiceField(["json", "geojson"], required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := set(self.initial_data) - set(self.fields):  # as the standard requires
            raise ParamError(dict.fromkeys(sorted(unknown), "No such parameter."))
        return attrs


class OgcView(ProjectView):
    authentication_classes = [TokenAsPassword, *ProjectView.authentication_classes]

    def link(self, rel: str, media_type: str, route: str, *arguments: Any) -> dict[str, str]:
        path = reverse(route, args=[self.project.pk, *arguments])
        return {"rel": rel, "type": media_type, "href": self.address(path)}

    def address(self, path: str) -> str:
        # GDAL drops a password given in the URL when it follows an absolute link, and then ends
        # the layer early. Recent versions take relative links, which other clients may not.
        gdal = re.match(r"GDAL/(\d{1,3})\.(\d{1,3})", self.request.headers.get("User-Agent", ""))
        if gdal and (int(gdal[1]), int(gdal[2])) >= (3, 10):
            return path
        return self.request.build_absolute_uri(path)

    def described(self, name: str) -> dict[str, Any]:
        return {
            "id": name,
            "title": self.collection(name).title,
            "itemType": "feature",
            "links": [
                self.link("self", JSON, "ogc-collection", name),
                self.link("items", GEOJSON, "ogc-items", name),
            ],
        }

    def collection(self, name: str) -> Collection:
        if name not in COLLECTIONS:
            raise Http404(f"Choose a collection from: {', '.join(COLLECTIONS)}.")
        return COLLECTIONS[name]


class Landing(OgcView):
    @extend_schema(operation_id="ogc_landing", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        """The address to give a GIS program."""
        schema = {
            "rel": "service-desc",
            "type": "application/vnd.oai.openapi+json;version=3.1",
            "href": request.build_absolute_uri(reverse("api-schema")),
        }
        links = [
            self.link("self", JSON, "ogc"),
            self.link("conformance", JSON, "ogc-conformance"),
            self.link("data", JSON, "ogc-collections"),
            schema,
        ]
        return Response({"title": self.project.name, "links": links})


class Conformance(OgcView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        return Response({"conformsTo": [f"{STANDARD}/conf/core", f"{STANDARD}/conf/geojson"]})


class Collections(OgcView):
    @extend_schema(operation_id="ogc_collections", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **_: Any) -> Response:
        links = [self.link("self", JSON, "ogc-collections")]
        return Response({"collections": list(map(self.described, COLLECTIONS)), "links": links})


class OneCollection(OgcView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, collection: str, **_: Any) -> Response:
        return Response(self.described(collection))


class Items(OgcView):
    @extend_schema(
        operation_id="ogc_items",
        parameters=[ItemsQuery],
        responses={(200, GEOJSON): OpenApiTypes.OBJECT},
    )
    def get(self, request: Request, collection: str, **_: Any) -> HttpResponse:
        """A page of features. Follow the `next` link for more."""
        source, query = self.collection(collection), self.valid(ItemsQuery)
        if collection == "fixes" and not query["start"]:
            wanting_fixes.send(type(self.project), project=self.project)
            self.project.refresh_from_db()

        # A feature's id holds only as long as this does.
        latest = Run.objects.done().filter(project=self.project).first()
        state = f"{self.project.revision}-{latest and latest.pk.hex[:8]}"
        if query.get("state", state) != state:
            raise Conflict("The project has changed since the first page. Read it again.")
        subjects = None
        if "subject" in query:
            named = self.project.subjects.filter(name=query["subject"])
            subjects = tuple(named.values_list("pk", flat=True))

        def narrow(rows: pl.DataFrame) -> pl.DataFrame:
            since, until = query.get("datetime", [None, None])
            return within(rows, since, until, query.get("bbox"))

        limit = min(query["limit"], MAX_LIMIT)
        features, following = page(self.project, source, subjects, query["start"], limit, narrow)
        here = self.address(request.get_full_path())
        links = [{"rel": "self", "type": GEOJSON, "href": here}]
        if following is not None:
            onward = replace_query_param(
                replace_query_param(here, "start", following), "state", state
            )
            links.append({"rel": "next", "type": GEOJSON, "href": onward})
        head = {"type": "FeatureCollection", "numberReturned": len(features), "links": links}
        text = f'{json.dumps(head)[:-1]},"features":[{",".join(features.values())}]}}'
        return HttpResponse(text, content_type=GEOJSON)


class Item(OgcView):
    @extend_schema(responses={(200, GEOJSON): OpenApiTypes.OBJECT})
    def get(self, request: Request, collection: str, feature: int, **_: Any) -> HttpResponse:
        features, _next = page(self.project, self.collection(collection), None, feature, 1)
        if feature not in features:
            raise Http404("There is no such feature.")
        links = [
            self.link("self", GEOJSON, "ogc-item", collection, feature),
            self.link("collection", JSON, "ogc-collection", collection),
        ]
        text = json.dumps(json.loads(features[feature]) | {"links": links})
        return HttpResponse(text, content_type=GEOJSON)
