from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.alerts.evidence import evidence_for
from apps.alerts.inbox import adopt_latest_run
from apps.alerts.models import Alert, Delivery
from apps.projects.rest import WITHOUT_PUT, ProjectView
from apps.runs.queries import Narrowing

LOOKUPS = {"subject": "subject__in", "since": "end__gte", "until": "start__lte"}


def _by_people(state: str) -> None:
    if state == Alert.State.CLEARED:
        raise serializers.ValidationError("Only late fixes clear an alert. Dismiss a false one.")


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    kind = serializers.CharField(source="channel.kind")

    class Meta:
        model = Delivery
        fields = ["channel", "kind", "attempts", "sent", "due", "error"]


class AlertSerializer(serializers.ModelSerializer[Alert]):
    subject_name = serializers.CharField(source="subject.name", read_only=True)
    simulated = serializers.BooleanField(source="subject.simulated", read_only=True)
    causes = serializers.SerializerMethodField()
    handled_by = serializers.StringRelatedField[Any](allow_null=True)
    deliveries = DeliverySerializer(many=True, read_only=True)

    class Meta:
        model = Alert
        read_only_fields = [
            *("id", "subject", "subject_name", "simulated", "live", "run", "time", "lon", "lat"),
            *("cause", "causes", "reason", "start", "end", "created", "handled", "handled_by"),
            "deliveries",
        ]
        fields = [*read_only_fields, "state"]
        extra_kwargs = {"state": {"validators": [_by_people]}}

    def get_causes(self, alert: Alert) -> list[str]:
        return alert.causes.split()


class AlertQuery(Narrowing):
    state = serializers.ChoiceField(Alert.State.choices, required=False)
    live = serializers.BooleanField(required=False, allow_null=True)
    latest = serializers.BooleanField(default=False, help_text="Only each subject's latest.")


class DecisionSerializer(serializers.Serializer[Any]):
    alerts = serializers.ListField(child=serializers.UUIDField(), max_length=10_000)
    state = serializers.ChoiceField(Alert.State.choices, validators=[_by_people])


class Alerts(ProjectView, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Alert]):
    """Live alerts and those of the latest look-ahead run, newest first. Only `state` can change."""

    queryset = Alert.objects.select_related("subject", "handled_by").prefetch_related(
        "deliveries__channel"
    )
    serializer_class = AlertSerializer
    http_method_names = WITHOUT_PUT

    @extend_schema(parameters=[AlertQuery])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        adopt_latest_run(self.project)
        return super().list(request, *args, **kwargs)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        query = self.valid(AlertQuery) if self.action == "list" else {}
        given = {name: each for name, each in query.items() if each not in (None, [])}
        latest = given.pop("latest", False)
        if box := given.pop("bbox", None):
            west, south, east, north = box
            sides = Q(lon__gte=west), Q(lon__lte=east)
            between = sides[0] & sides[1] if west <= east else sides[0] | sides[1]
            queryset = queryset.filter(between, lat__range=(south, north))
        found = queryset.filter(**{LOOKUPS.get(name, name): each for name, each in given.items()})
        newest = found.order_by("subject_id", "-time").distinct("subject_id").values("pk")
        return found.filter(pk__in=newest) if latest else found

    def perform_update(self, serializer: serializers.BaseSerializer[Any]) -> None:
        if (state := serializer.validated_data.get("state")) and (alert := serializer.instance):
            self._decide([alert.pk], state)
            alert.refresh_from_db()

    @extend_schema(request=DecisionSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def decide(self, request: Request, **_: Any) -> Response:
        """Acknowledge, dismiss or reopen many alerts at once."""
        self._decide(**self.valid(DecisionSerializer))
        return Response(status=204)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def evidence(self, request: Request, **_: Any) -> Response:
        """The `actual` fixes, what was `expected` of each, the way `ahead`, and `usual_roads`."""
        return Response(evidence_for(self.get_object()))

    def _decide(self, alerts: Any, state: str) -> None:
        # Only these columns: the watcher may be carrying the episode on.
        is_open = state == Alert.State.OPEN
        self.project.alerts.filter(pk__in=alerts).update(
            state=state,
            handled=None if is_open else timezone.now(),
            handled_by=None if is_open else self.user,
        )
