"""Signatures, the address guard and the retry schedule, with no server."""

import socket
import time

import pytest
from sqlalchemy import update

from nearplane.errors import ForbiddenError, InvalidInputError
from nearplane.projects.schemas import NewProject
from nearplane.projects.service import create_project
from nearplane.settings import Settings
from nearplane.store import open_store
from nearplane.webhooks import sending
from nearplane.webhooks.events import queue
from nearplane.webhooks.signatures import new_secret, signed_headers, verify_webhook
from nearplane.webhooks.tables import Delivery, Webhook
from tests.support.loopback import receiver

LOOPBACK = ["127.0.0.1/32"]


def test_the_signature_is_that_of_the_standard_webhooks_test_vector():
    secret, message_id = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    headers = signed_headers(secret, message_id, 1614265330, b'{"test": 2432232314}')
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_only_a_fresh_unchanged_event_verifies():
    secret, now, body = new_secret(), int(time.time()), b'{"type": "ping"}'
    headers = signed_headers(secret, "one", now, body)
    titled = {name.title(): value for name, value in headers.items()}
    assert verify_webhook(secret, titled, body) == {"type": "ping"}
    for wrong in (
        (new_secret(), headers, body),
        (secret, headers, body + b" "),
        (secret, headers | {"webhook-id": "two"}, body),
        (secret, headers | {"webhook-signature": "é"}, body),
        (secret, {}, body),
        (secret, signed_headers(secret, "one", now - 400, body), body),
    ):
        with pytest.raises(ForbiddenError):
            verify_webhook(*wrong)
    with pytest.raises(InvalidInputError):
        verify_webhook("", headers, body)


@pytest.mark.parametrize("address", ["127.0.0.1", "10.1.2.3", "169.254.0.7", "fe80::1"])
def test_a_private_address_needs_the_operators_leave(address):
    """The resolver is made up, and this check never connects."""

    async def resolve(_host, _port):
        return [address]

    with pytest.raises(ForbiddenError, match="NEARPLANE_ALLOW_NETWORKS"):
        sending.check_address(Settings(), "https://hooks.test/in", resolve)
    sending.check_address(Settings(allow_networks=[address]), "https://hooks.test/in", resolve)


@pytest.fixture
def attempts(tmp_path):
    """Queues an event, and yields it after each attempt, without waiting until the next is due."""

    def attempt(url, allowed):
        store = open_store(Settings(data=tmp_path, allow_networks=allowed))
        with store.database.write() as session:
            project = create_project(session, store.settings, NewProject(name="told"))
            hook = Webhook(project_id=project.id, url=url, secret=new_secret(), events=[], seen={})
            session.add(hook)
            session.flush()
            delivery = queue(session, project, hook, "ping", {})
        while delivery.state == "pending":
            with store.database.write() as session:
                session.execute(update(Delivery).values(due_at=0))
            sending.deliver_due(store, hook.id)
            with store.database.read() as session:
                yield (delivery := session.get(Delivery, delivery.id))

    return attempt


def test_an_address_is_checked_again_at_delivery(attempts):
    with receiver() as hook:
        assert "private or link-local" in next(attempts(hook.url, [])).outcome
    assert hook.requests == []


def test_retries_slow_down_and_end_and_follow_no_redirect(attempts):
    with receiver(307, *[500] * 20) as hook:
        *retried, last = (
            (each.state, each.due_at - time.time()) for each in attempts(hook.url, LOOPBACK)
        )
    assert [pause_s for _, pause_s in retried] == pytest.approx(sending.RETRY_AFTER_S, abs=1.9)
    assert last[0] == "failed"
    assert [request.path for request in hook.requests] == ["/hook"] * 9


def test_a_receiver_that_is_gone_is_not_asked_again(attempts):
    with receiver(410) as hook:
        assert [each.state for each in attempts(hook.url, LOOPBACK)] == ["failed"]


def test_a_silent_receiver_is_given_up_on_for_now(attempts, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        delivery = next(attempts(f"http://127.0.0.1:{silent.getsockname()[1]}", LOOPBACK))
    assert (delivery.state, delivery.outcome) == ("pending", "No reply within 0.2 s")
