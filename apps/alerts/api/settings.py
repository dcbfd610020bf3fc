from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError as Invalid
from django.core.validators import validate_email
from drf_spectacular.utils import extend_schema
from pydantic import HttpUrl, ValidationError
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts import webhooks
from apps.alerts.judges import live_normal, params_of
from apps.alerts.models import Channel, Watch
from apps.forecast.store import current_run
from apps.projects.models import Role
from apps.projects.rest import ProjectView
from lachesis.alerts.judging import Judge
from lachesis.alerts.places import KnownPlaces
from lachesis.alerts.tables import AlertParams, Cause
from lachesis.errors import InputError, ParamError

MAX_CHANNELS = 20


class WatchSerializer(serializers.ModelSerializer[Watch]):
    model = serializers.SerializerMethodField(
        help_text="The look-ahead run whose model is used. Off-route alerts need one."
    )
    automatic_s = serializers.SerializerMethodField(
        help_text="By cause, the time that applies if its own is left empty."
    )

    class Meta:
        model = Watch
        fields = [*map(str, Cause), *AlertParams.model_fields, "model", "automatic_s"]

    def get_model(self, watch: Watch) -> str | None:
        run = current_run(watch.project)
        return str(run.pk) if run and live_normal(run) else None

    def get_automatic_s(self, watch: Watch) -> dict[str, float]:
        normal = live_normal(current_run(watch.project))
        judge = Judge(params_of(watch), KnownPlaces(), normal=normal)
        return {each: judge.automatic_wait_s(each) for each in (Cause.LONG_STOP, Cause.SILENCE)}

    def update(self, instance: Watch, validated_data: dict[str, Any]) -> Watch:
        vars(instance).update(validated_data)
        try:
            params_of(instance)
        except ValidationError as invalid:
            raise ParamError.explaining(invalid) from None
        instance.save(update_fields=validated_data)
        return instance


class WatchSettings(ProjectView):
    serializer_class = WatchSerializer

    def get(self, request: Request, **_: Any) -> Response:
        """What live fixes are watched for."""
        return Response(self.get_serializer(Watch.of(self.project)).data)

    def patch(self, request: Request, **_: Any) -> Response:
        """Change that, from the next fix on."""
        serializer = self.get_serializer(Watch.of(self.project), request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        serializer.save()
        return Response(serializer.data)


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    secret = serializers.CharField(
        source="new_secret", read_only=True, help_text="A webhook's. Given once, when it is made."
    )
    waiting = serializers.SerializerMethodField(help_text="Messages that have yet to be sent.")

    class Meta:
        model = Channel
        fields = ["id", "kind", "target", "secret", "created", "tried", "error", "waiting"]

    def get_waiting(self, channel: Channel) -> int:
        return channel.deliveries.filter(due__isnull=False).count()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if self.context["view"].project.channels.count() >= MAX_CHANNELS:
            raise InputError(f"A project has at most {MAX_CHANNELS} channels.")
        check = _checked_address if attrs["kind"] == Channel.Kind.EMAIL else _checked_url
        return attrs | {"target": check(attrs["target"])}

    def create(self, validated_data: dict[str, Any]) -> Channel:
        if validated_data["kind"] == Channel.Kind.EMAIL:
            return super().create(validated_data)
        channel = super().create(validated_data | {"secret": webhooks.new_secret()})
        vars(channel)["new_secret"] = channel.secret
        return channel

    def to_representation(self, instance: Channel) -> dict[str, Any]:
        shown = super().to_representation(instance)
        # The rest of a webhook's URL is often its password.
        if instance.kind == Channel.Kind.WEBHOOK and not self.context["view"].project.can_manage:
            shown["target"] = "{0.scheme}://{0.netloc}/…".format(urlsplit(instance.target))
        return shown


class Channels(
    ProjectView,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    viewsets.ReadOnlyModelViewSet[Channel],
):
    """The email addresses and webhooks that live alerts are sent to. Owners change them."""

    queryset = Channel.objects.all()
    serializer_class = ChannelSerializer
    write_role = Role.OWNER

    def perform_create(self, serializer: serializers.BaseSerializer[Any]) -> None:
        serializer.save(project=self.project)

    @extend_schema(request=None, responses={202: ChannelSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, **_: Any) -> Response:
        """Send a test message, once. The channel's `tried` and `error` then say how it went."""
        channel = self.get_object()
        if not channel.deliveries.filter(alert=None, due__isnull=False).exists():
            channel.deliveries.filter(alert=None).delete()
            channel.deliveries.create()
        return Response(self.get_serializer(channel).data, 202)


def _checked_address(address: str) -> str:
    if not settings.SENDS_EMAIL:
        raise InputError("This server sends no email until its LACHESIS_EMAIL_URL is set.")
    try:
        validate_email(address)
    except Invalid:
        raise ParamError({"target": "Enter one email address."}) from None
    return address


def _checked_url(text: str) -> str:
    try:
        url = HttpUrl(text)
    except ValidationError:
        raise ParamError({"target": "Enter a URL that starts with https:// or http://."}) from None
    if url.username or url.password:
        raise ParamError({"target": "Leave out the user and password. Messages are signed."})
    try:
        webhooks.checked_addresses(str(url))
    except webhooks.Undelivered as refusal:
        raise ParamError({"target": str(refusal)}) from None
    return str(url)
