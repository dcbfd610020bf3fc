"""Sends what is due to each channel, and tries again later if that fails."""

import time
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import Q
from django.utils import timezone

from apps.alerts import webhooks
from apps.alerts.messages import email_of, webhook_body
from apps.alerts.models import Channel, Delivery

RETRIES_S = (10, 60, 300, 1_800, 7_200, 21_600, 43_200)
# Alerts that come sooner share the next email, so a fleet that falls silent sends no flood.
EMAIL_EVERY = timedelta(minutes=1)
AT_ONCE = 500
# Senders are few, and a slow webhook must not keep one from other projects.
TURN_S = 10


def channels_due() -> set[UUID]:
    now = timezone.now()
    resting = Q(channel__kind=Channel.Kind.EMAIL, channel__tried__gt=now - EMAIL_EVERY)
    due = Delivery.objects.filter(due__lte=now).exclude(resting)
    return set(due.order_by().values_list("channel", flat=True).distinct())


def send_due(channel_id: UUID) -> None:
    """Each goes at least once: a crash between sending one and noting it sends it again."""
    due = Delivery.objects.filter(channel=channel_id, due__lte=timezone.now()).order_by("due")
    if not (deliveries := list(due.select_related("channel__project", "alert__subject")[:AT_ONCE])):
        return
    channel = deliveries[0].channel
    is_email = channel.kind == Channel.Kind.EMAIL
    turn_ends = time.monotonic() + TURN_S
    for group in [deliveries] if is_email else [[each] for each in deliveries]:
        try:
            if is_email:
                _email(channel, group)
            else:
                body = webhook_body(group[0])
                webhooks.post(channel.target, channel.secret, str(group[0].pk), body)
        except webhooks.Undelivered as failure:
            _note(channel, group, str(failure))
            return  # Other channels have their turn first.
        _note(channel, group, "")
        if time.monotonic() >= turn_ends:
            return


def _email(channel: Channel, deliveries: Sequence[Delivery]) -> None:
    if not settings.SENDS_EMAIL:
        raise webhooks.Undelivered("This server is not set up to send email.")
    subject, body = email_of(channel.project, [each.alert for each in deliveries])
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(subject, body, to=[channel.target], headers=headers).send()
    except OSError as error:  # as are all of smtplib's
        raise webhooks.Undelivered(f"The mail server failed ({type(error).__name__}).") from None


def _note(channel: Channel, deliveries: Sequence[Delivery], error: str) -> None:
    now = timezone.now()
    for each in deliveries:
        tries_again = error and each.alert_id and each.attempts < len(RETRIES_S)
        each.due = now + timedelta(seconds=RETRIES_S[each.attempts]) if tries_again else None
        each.attempts, each.error, each.sent = each.attempts + 1, error, None if error else now
    Delivery.objects.bulk_update(deliveries, ["due", "attempts", "error", "sent"])
    Channel.objects.filter(pk=channel.pk).update(tried=now, error=error)
