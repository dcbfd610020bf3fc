"""What emails and webhooks say."""

import json
from collections.abc import Sequence

from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder

from apps.alerts.models import Alert, Delivery
from apps.projects.models import Project
from apps.projects.templatetags.words import moment

TITLES = {"off_route": "Off route", "long_stop": "Long stop", "silence": "Silence"}


def email_of(project: Project, alerts: Sequence[Alert | None]) -> tuple[str, str]:
    """A subject line and a body. They hold no position, as mail is seldom private."""
    raised = [alert for alert in alerts if alert]
    if not raised:
        headline, paragraphs = "A test", ["This project's alerts will come to this address."]
    else:
        first = f"{TITLES[raised[0].causes.split()[-1]]}: {raised[0].subject}"
        headline = first if len(raised) == 1 else f"{len(raised):,} alerts"
        paragraphs = [_paragraph(project, alert) for alert in raised]
    return " ".join(f"[{project}] {headline}".split()), "\n\n".join(paragraphs) + "\n"


def webhook_body(delivery: Delivery) -> bytes:
    project, alert = delivery.channel.project, delivery.alert
    data: dict[str, object] = {"project": project.pk, "project_name": project.name}
    if alert:
        copied = ("id", "cause", "reason", "time", "start", "end", "lon", "lat")
        data |= {name: getattr(alert, name) for name in copied}
        data |= {"causes": alert.causes.split(), "page": _link(alert)}
        data |= {"subject": alert.subject_id, "subject_name": alert.subject.name}
    event = {"type": "alert.raised" if alert else "test", "timestamp": delivery.created}
    return json.dumps(event | {"data": data}, cls=DjangoJSONEncoder).encode()


def _paragraph(project: Project, alert: Alert) -> str:
    when = f"{moment(alert.time, project)} ({project.timezone or 'UTC'})"
    later = [f"Then: {TITLES[cause].lower()}." for cause in alert.causes.split()[1:]]
    lines = [f"{alert.subject}, {when}", " ".join([alert.reason, *later]), _link(alert)]
    return "\n".join(filter(None, lines))


def _link(alert: Alert) -> str | None:
    return settings.PUBLIC_URL + alert.get_absolute_url() if settings.PUBLIC_URL else None
