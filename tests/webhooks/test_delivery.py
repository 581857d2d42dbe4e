import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.cache import cache
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from standardwebhooks import WebhookVerificationError

from support.conversations import actions, ownership, wishes
from support.conversations.models import Customer
from support.conversations.revisions import redact_message
from support.webhooks import delivering, sending
from support.webhooks.announcing import announce_some
from support.webhooks.models import Delivery, Endpoint
from support.webhooks.restoring import drop_after_restore
from support.webhooks.sweeping import wake_due_webhooks
from tests.helpers.desk import everything_stored, settle
from tests.helpers.races import race
from tests.helpers.services import eventually

from .receiver import ENDPOINTS, deliver, shown_secret


def with_olga(desk):
    """A conversation in which no turn runs."""
    conversation = actions.open_conversation(desk.cleo, desk.team)
    return ownership.take_over(conversation.pk, operator=desk.olga).pk


def write(conversation, text):
    return actions.post_customer_message(conversation, text, uuid4())


def texts(receiver):
    return [hook["data"]["event"]["text"] for hook in receiver.verified()]


def queries_of(action, *arguments):
    with CaptureQueriesContext(connection) as captured:
        action(*arguments)
    return len(captured)


def test_a_commit_pays_no_query_and_a_dead_process_loses_nothing(desk, receive):
    chat = with_olga(desk)
    without = queries_of(write, chat, "Before the endpoint")
    assert queries_of(wake_due_webhooks) == 1
    receiver = receive("message.received", "message.sent")
    deliver()
    assert queries_of(write, chat, "One") == without
    settle()
    cache.clear()  # From here on no wake-up follows a commit, as if its process had died.
    write(chat, "Two")
    few = queries_of(announce_some)
    chats = [with_olga(desk) for _ in range(5)]
    assert queries_of(announce_some) == few
    for each in chats:
        write(each, "Racing")
    race([announce_some] * 2, pause_after="support.webhooks.announcing._oldest")

    def claim():
        assert delivering.claim(receiver.endpoint.pk)  # By a worker that dies before it sends.

    assert queries_of(claim) == 2
    deliver()
    assert texts(receiver) == ["One"]
    Endpoint.objects.update(lease_until=timezone.now())
    deliver()
    assert sorted(texts(receiver)) == ["Olga has joined the conversation."] * 5 + ["Racing"] * 5 + ["Two"]

    cache.clear()
    write(chat, "In a backup")
    assert drop_after_restore() == 1
    Delivery.objects.filter(state="delivered").update(created_at=timezone.now() - timedelta(days=31))
    deliver()
    assert (receiver.requests, Delivery.objects.get().state) == ([], "failed")


def test_a_failing_endpoint_backs_off_is_shown_and_holds_up_no_other(desk, receive, admin_client):
    chat = with_olga(desk)
    failing, healthy = receive("message.received"), receive("message.received")
    failing.may_answer.clear()
    failing.status = 500
    failing.answers.extend(
        [(429, {"Retry-After": 600}), (307, {"Location": healthy.url, "Set-Cookie": "a=b"})]
    )
    seq = write(chat, "My street is Elm Row").seq
    wake_due_webhooks()
    eventually(lambda: healthy.requests and failing.requests)
    failing.may_answer.set()
    theirs, waits = failing.endpoint.deliveries, []
    for _ in range(9):
        deliver()
        waits.append((theirs.get().due_at - timezone.now()).total_seconds())
        theirs.update(due_at=timezone.now(), created_at=F("created_at") - timedelta(seconds=waits[-1] + 5))
    deliver()
    assert (waits[0] > 590, waits[1:] == sorted(waits[1:]), 2.9 < sum(waits) / 86400 < 3.4) == (True,) * 3
    assert (theirs.get().state, len(failing.requests), len(healthy.requests)) == ("failed", 10, 1)
    sent_with = {(headers["webhook-id"], headers.get("Cookie")) for headers, _ in failing.requests}
    assert sent_with == {(str(theirs.get()), None)}
    assert admin_client.get(ENDPOINTS).text.count(">Failing<") == 1
    assert "It answered with HTTP 500" in admin_client.get(f"{failing.page}change/").text
    page = f"/admin/webhooks/delivery/{theirs.get().pk}/change/"
    assert re.search("redirects are not followed.*Elm Row", admin_client.get(page).text, re.S)

    redact_message(chat, seq, by=desk.remy)
    assert "Elm Row" not in everything_stored()
    write(chat, "During the outage")
    deliver()
    failing.status, failing.requests = 200, []
    Endpoint.objects.exclude(failing_since=None).update(failing_since=timezone.now() - timedelta(hours=1))
    admin_client.post(page)  # Its success also brings forward what was waiting.
    settle()
    assert texts(failing) == ["", "During the outage"]
    assert ">Failing<" not in admin_client.get(ENDPOINTS).text


def test_an_event_that_fails_while_others_get_through_still_has_three_days(db):
    endpoint, now = Endpoint.objects.create(name="Half down"), timezone.now()
    stuck, other = (endpoint.deliveries.create(topic="message.sent") for _ in range(2))
    for _ in range(12):
        delivering.record(endpoint.pk, [(stuck, sending.Attempt("", problem="No."))])
        Endpoint.objects.update(failing_since=now - delivering.OUTAGE)
        delivering.record(endpoint.pk, [(other, sending.Attempt(""))])
        stuck.refresh_from_db()
        assert stuck.state == "pending"
    assert stuck.due_at < timezone.now()


def test_the_admin_tests_rotates_pauses_and_deletes_an_endpoint(desk, receive, admin_client, monkeypatch):
    form = {"name": "Other", "format": "standard", "language": "en", "events": ["message.received"]}
    for address in (
        "http://shop.example/",
        "ftp://localhost/",
        "https://a:b@localhost/",
        "https://[",
        "https://x:y",
    ):
        assert (
            "address"
            in admin_client.post(f"{ENDPOINTS}add/", form | {"address": address}).context["errors"].as_text()
        )
    receiver = receive("message.received")
    first = receiver.secret
    second = shown_secret(admin_client.post(f"{receiver.page}rotate/", {"seen": "None"}))
    assert admin_client.post(f"{receiver.page}rotate/", {"seen": "None"}).status_code == 302  # A reload.
    for secret in (first, second):
        page = admin_client.post(f"{receiver.page}test/", follow=True).text
        assert "The test was delivered" in page
        assert [hook["type"] for hook in receiver.verified(secret)] == ["webhook.test"]
        assert secret.removeprefix("whsec_") not in page + everything_stored()

    Endpoint.objects.update(previous_until=timezone.now())
    form |= {"address": receiver.url}
    admin_client.post(f"{receiver.page}change/", form | {"is_paused": "on"})
    write(with_olga(desk), "Held")
    deliver()
    assert receiver.requests == []
    admin_client.post(f"{receiver.page}change/", form)
    deliver()
    requests = receiver.requests
    assert len(receiver.verified(second)) == 1
    receiver.requests = requests
    with pytest.raises(WebhookVerificationError):
        receiver.verified(first)

    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 0.05)
    receiver.may_answer.clear()
    assert "did not answer in time" in admin_client.post(f"{receiver.page}test/", follow=True).text
    assert Delivery.objects.latest("pk").state == "failed"  # A test is not tried again.
    admin_client.post(f"{receiver.page}delete/", {"post": "yes"})
    assert not Delivery.objects.exists()


def test_slack_hears_of_approvals_and_escalations_in_words_that_cannot_mention_or_link(
    desk, receive, admin_client, settings
):
    slack = receive("approval.requested", "approval.closed", "conversation.escalated", format="slack")
    chinese = receive("conversation.escalated", format="slack", language="zh-hans")
    form = {"name": "Renamed", "language": "en", "events": slack.endpoint.events, "address": ""}
    mistaken = form | {"events": ["message.sent"], "address": f"{slack.endpoint.url}/s3cr3t"}
    refused = admin_client.post(f"{slack.page}change/", mistaken).text
    assert ("approvals and escalations only" in refused, "s3cr3t" in refused) == (True, False)
    assert admin_client.post(f"{slack.page}change/", form).status_code == 302
    chat, refund = desk.request_refund(800)
    desk.api("approver").post(f"/refunds/{refund.pk}/approve", {"amount": "300"})
    settings.PUBLIC_URL = "https://desk.example.com"
    Customer.objects.update(name="<!channel> @here\n<https://a.example|Pay> [x](b.example) 10.0.0.1 &")
    deliver()
    wishes.request_person(chat.id)
    deliver()
    asked, approved, escalated = (text.replace("\u200b", "") for text in slack.notices())
    assert asked.startswith("Needs a decision: Refund on ORD-1")
    assert asked.endswith(f"/console/approvals/waiting/{refund.pk}/|Open in the console>")
    assert re.fullmatch(r"Approved by key\d: Refund on ORD-1, \$300\.00\n<.*>", approved)
    assert f"/console/approvals/done/{refund.pk}/|" in approved
    assert escalated.startswith("&lt;!channel&gt; @here &lt;https://a.example|Pay&gt;")
    words, why, link = slack.notices()[2].split("\n")
    assert not re.search(r"[<>]|@here|://|\.example|\]\(|10\.0\.0\.1", words)
    assert (why, chat.id.hex[:8] in link) == ("The customer asked for a person.", True)
    assert "正在等待人工客服" in chinese.notices()[0]
    assert "webhook-signature" not in slack.requests[0][0]
    pages = [
        admin_client.get(path).text for path in (ENDPOINTS, f"{slack.page}change/", f"{slack.page}history/")
    ]
    assert f"origin: {slack.endpoint.url}" in pages[2]
    assert "s3cr3t" not in "".join(pages) + everything_stored()
    slack.endpoint.deliveries.update(due_at=timezone.now())
    assert queries_of(delivering.claim, slack.endpoint.pk) == 2
