"""Where fixes come in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from drf_spectacular.utils import extend_schema
from pydantic_core import from_json
from rest_framework import exceptions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.live import protocols
from apps.live.ingest import ingest
from apps.live.keys import credentials, find_key, note_use
from apps.live.models import Key
from apps.projects.conventions import TooLarge
from apps.projects.rates import over_limit
from apps.projects.rest import ProjectView
from lachesis.errors import InputError

MAX_BODY_BYTES = 5_000_000
MESSAGES_PER_MINUTE = 30_000
Message = Mapping[str, Any]


class NoLength(exceptions.APIException):
    status_code = 411
    default_detail = "Send a Content-Length."


class ReceiptSerializer(serializers.Serializer[Any]):
    stored = serializers.IntegerField(help_text="Repeats among them are dropped later.")
    skipped = serializers.IntegerField(help_text="Failed fixes, at 0, 0.")
    future = serializers.IntegerField(help_text="Stored, but dated too late to be followed.")


class ProjectBatches(ProjectView):
    @extend_schema(request=protocols.LiveBatch, responses=ReceiptSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Add live fixes, each naming its subject or device. All are stored, or none."""
        return Response(ingest(self.project.pk, protocols.batch(_body(request))))


class KeyView(APIView):
    """Device keys work here, and nowhere else."""

    authentication_classes = []
    permission_classes = []
    throttle_classes = []

    def get_authenticate_header(self, request: Request) -> str:
        return 'Basic realm="Lachesis device key"'

    def key(self, *elsewhere: object) -> Key:
        header = credentials(self.request.headers.get("Authorization", ""))
        if not (key := find_key(header, *elsewhere)):
            raise exceptions.AuthenticationFailed("This needs a device key that is not revoked.")
        if over_limit(f"key {key.pk}", MESSAGES_PER_MINUTE, 60):
            raise exceptions.Throttled(
                60, f"A key may send {MESSAGES_PER_MINUTE:,} times a minute."
            )
        return key

    def take(self, key: Key, read: Callable[[], list[protocols.LiveFix]]) -> dict[str, int]:
        try:
            receipt = ingest(key.project_id, read(), key)
        except InputError as refusal:
            note_use(key, str(refusal))
            raise
        note_use(key, "Its fixes are dated in the future." if receipt["future"] else "")
        return receipt


class Batches(KeyView):
    @extend_schema(
        operation_id="live_create_with_key",
        request=protocols.LiveBatch,
        responses=ReceiptSerializer,
        auth=[{"knoxApiToken": []}],  # type: ignore[list-item]
    )
    def post(self, request: Request) -> Response:
        """Add live fixes, with a device key as the bearer token. All are stored, or none."""
        return Response(self.take(self.key(), lambda: protocols.batch(_body(request))))


class PhoneView(KeyView):
    schema = None

    def from_phone(self, key: Key, read: Callable[[], list[protocols.LiveFix]]) -> Response:
        if key.gateway:
            note_use(key, problem := "A phone needs a key of its own, and this is a gateway's.")
            raise exceptions.PermissionDenied(problem)
        # An app sends a refused message again for ever, and holds back all that follow it.
        with suppress(protocols.NoFix):
            self.take(key, read)
        return Response([])


class OwnTracks(PhoneView):
    def post(self, request: Request) -> Response:
        key, body = self.key(), _body(request)
        return self.from_phone(key, lambda: protocols.owntracks(_json(body)) if body else [])


class Traccar(PhoneView):
    """The key is the device's identifier, which is the one thing that these apps can be given."""

    def get(self, request: Request) -> Response:
        body = _body(request)
        if body.lstrip().startswith(b"{"):
            key = self.key(request.query_params.get("id"), body)
            return self.from_phone(key, lambda: protocols.traccar_json(_json(body)))
        fields = dict(parse_qsl(body.decode("latin-1"))) | request.query_params.dict()
        key = self.key(fields.get("id"), fields.get("deviceid"))
        return self.from_phone(key, lambda: protocols.traccar_query(fields))

    post = get


def _body(request: Request) -> bytes:
    # Django reads no body of unstated length, and a fix would be acknowledged unseen.
    if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
        raise NoLength
    body = request.stream.read(MAX_BODY_BYTES + 1) if request.stream else b""
    if len(body) > MAX_BODY_BYTES:
        raise TooLarge(f"A message can be at most {MAX_BODY_BYTES / 1e6:.0f} MB. Split it.")
    return body


def _json(body: bytes) -> Message:
    try:
        message = from_json(body)
    except ValueError as invalid:
        raise InputError(f"The message is not JSON: {invalid}.") from None
    if not isinstance(message, dict):
        raise InputError("The message is not a JSON object.")
    return message
