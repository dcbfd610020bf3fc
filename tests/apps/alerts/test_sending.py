import base64
import hashlib
import hmac
import json
import shutil
import socket
import ssl
import subprocess
from ipaddress import ip_network

import polars as pl
import pytest
from django.utils import timezone

from apps.alerts import sending, webhooks
from apps.alerts.models import Channel, Delivery
from apps.alerts.sending import RETRIES_S, channels_due, send_due
from tests.alerts.journeys import journey
from tests.apps.alerts.receivers import Dawdler, Hook, Mail, serving

SECRET = webhooks.new_secret()


@pytest.fixture
def loopback_allowed(settings):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32"), ip_network("::1/128")]


@pytest.fixture
def hook():
    with serving(Hook) as server:
        server.url = f"http://127.0.0.1:{server.port}/hook?token=1"
        yield server


def send(*, hurry=False):
    if hurry:
        Delivery.objects.filter(due__isnull=False).update(due=timezone.now())
        Channel.objects.update(tried=None)
    for channel in channels_due():
        send_due(channel)


def test_only_public_addresses_pass_the_check():
    private = """
        127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192
        224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1
        64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1
    """
    assert [each for each in private.split() if webhooks.is_allowed(each)] == []
    assert all(map(webhooks.is_allowed, ["93.184.215.14", "2a00:1450::1", "64:ff9b::5db8:d70e"]))


def test_a_private_address_is_refused_when_it_is_entered_and_when_it_is_called(owner, hook):
    for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
        answer = owner.post(
            "channels/", {"kind": "webhook", "target": f"http://{host}:{hook.port}"}
        )
        assert "LACHESIS_WEBHOOK_NETWORKS" in answer.json()["fields"]["target"]
    with pytest.raises(webhooks.Undelivered, match="private"):
        webhooks.post(hook.url, SECRET, "1", b"{}")
    assert hook.got == []


def test_the_address_that_was_checked_is_the_one_called(loopback_allowed, hook, monkeypatch):
    answers = [[(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", hook.port))]]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answers.pop())
    webhooks.post(f"http://hook.test:{hook.port}/", SECRET, "1", b"{}")
    assert hook.got[0][1]["Host"] == f"hook.test:{hook.port}"


def test_a_redirect_is_not_followed_and_a_slow_answer_is_cut_off(
    loopback_allowed, hook, monkeypatch
):
    hook.answers = [307]
    with pytest.raises(webhooks.Undelivered, match="307"):
        webhooks.post(hook.url, SECRET, "1", b"{}")
    assert len(hook.got) == 1
    monkeypatch.setattr(webhooks, "PATIENCE_S", 0.4)
    with serving(Dawdler) as slow, pytest.raises(webhooks.Undelivered, match="no proper answer"):
        webhooks.post(f"http://127.0.0.1:{slow.port}/", SECRET, "1", b"{}")


@pytest.mark.skipif(not shutil.which("openssl"), reason="makes its certificate with openssl")
def test_the_certificate_must_be_trusted_and_for_the_name(loopback_allowed, tmp_path, monkeypatch):
    request = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serving(Hook, tls) as hook:
        with pytest.raises(webhooks.Undelivered, match="CERTIFICATE"):
            webhooks.post(f"https://localhost:{hook.port}/", SECRET, "1", b"untrusted")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        with pytest.raises(webhooks.Undelivered, match="CERTIFICATE"):
            webhooks.post(f"https://127.0.0.1:{hook.port}/", SECRET, "1", b"misnamed")
        webhooks.post(f"https://localhost:{hook.port}/", SECRET, "1", b"sound")
    assert [body for *_, body in hook.got] == [b"sound"]


def test_a_webhook_is_signed_and_retried_until_it_arrives(
    loopback_allowed, hook, owner, editor, arrive
):
    channel = {"kind": "webhook", "target": hook.url}
    assert editor.post("channels/", channel).status_code == 403
    secret = owner.post("channels/", channel).json()["secret"]
    assert "token" not in str(editor.rows("channels/"))
    assert secret not in str(owner.rows("channels/"))
    track, hook.answers = journey(("stand", 60)), [500]
    (alert,) = arrive(track[:40])
    send()
    send()
    assert len(hook.got) == 1
    arrive(track[40:])
    send(hurry=True)
    send(hurry=True)

    (_, failed, _), (path, headers, body) = hook.got
    assert (path, headers["webhook-id"]) == ("/hook?token=1", failed["webhook-id"])
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.new(base64.b64decode(secret[6:]), signed, hashlib.sha256).digest()
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert json.loads(body)["data"]["id"] == alert["id"]
    (delivery,) = owner.rows("alerts/")[0]["deliveries"]
    assert delivery["sent"] and delivery["attempts"] == 2


def test_a_channel_gives_way_when_its_turn_is_over(
    loopback_allowed, hook, owner, arrive, monkeypatch
):
    monkeypatch.setattr(sending, "TURN_S", 0)
    owner.post("channels/", {"kind": "webhook", "target": hook.url})
    arrive(pl.concat(journey(("stand", 40), subject=each) for each in "ab"))
    for sent in (1, 2):
        send()
        assert len(hook.got) == sent


def test_retries_end(loopback_allowed, hook, owner, arrive):
    owner.post("channels/", {"kind": "webhook", "target": hook.url})
    hook.answers = [503] * 20
    arrive(journey(("stand", 40)))
    for _ in range(12):
        send(hurry=True)
    assert len(hook.got) == len(RETRIES_S) + 1
    assert owner.rows("channels/")[0]["error"] == "It answered 503."


def test_alerts_that_come_together_share_an_email_which_is_retried(
    project, owner, arrive, settings
):
    channel = {"kind": "email", "target": "desk@example.org"}
    assert "LACHESIS_EMAIL_URL" in owner.post("channels/", channel).json()["detail"]
    type(project).objects.update(name="Study\nBcc: other@example.org")
    with serving(Mail) as mail:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.SENDS_EMAIL, settings.EMAIL_HOST, settings.EMAIL_PORT = (
            True,
            "127.0.0.1",
            mail.port,
        )
        settings.PUBLIC_URL, mail.answers = "https://tracks.example.org", [421]
        owner.post("channels/", channel)
        alerts = arrive(pl.concat(journey(("stand", 40), subject=each) for each in "ab"))
        send()
        assert "mail server failed" in owner.rows("channels/")[0]["error"]
        send(hurry=True)
    (message,) = mail.got
    assert (message["To"], message["Bcc"]) == ("desk@example.org", None)
    assert message["Subject"].endswith("2 alerts")
    assert all(f"alerts/?alert={each['id']}" in message.get_content() for each in alerts)
