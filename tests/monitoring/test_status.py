from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.utils import timezone

from agents_app.definitions.models import Provider
from support.accounts.models import AuditEntry
from support.budgets.models import Budget
from support.connectors.models import Change
from support.conversations.models import Conversation, Event
from support.knowledge.models import Article
from support.monitoring.checks import outgoing
from support.monitoring.models import Worker
from support.monitoring.sweeping import keep_watch
from support.monitoring.workers import Heartbeat
from support.ops.management.commands import worker
from support.refunds.models import Refund
from support.webhooks.models import Endpoint
from tests.helpers.admin import submit
from tests.helpers.browser import assert_accessible, logged_in
from tests.helpers.desk import browser_of
from tests.helpers.provider import answer


def problems(client):
    checks = client.get("/admin/status/").context["problems"]
    found = {check.name: max(check.findings, key=lambda finding: finding.level) for check in checks}
    for finding in found.values():
        assert finding.advice
        assert not finding.url or client.get(finding.url, follow=True).status_code == 200
    return {name: finding.text for name, finding in found.items()}


def test_the_status_page_names_each_problem_and_where_to_mend_it(desk, model, root, request):
    assert list(problems(root)) == ["workers"]
    keep_watch()
    assert "Everything is working." in root.get("/admin/status/").text

    paid, _ = desk.request_refund(10)
    long_ago = timezone.now() - timedelta(days=3, hours=1)
    Refund.objects.update(status="paying", problem="No answer.", moved_at=long_ago)
    model.will(*[answer(status=401)] * 3)
    for _ in range(3):
        desk.chat().ask("Hello")
    Conversation.objects.update(waiting_since=long_ago, owner_since=long_ago)
    Conversation.objects.filter(pk=paid.id).update(turn_due=True, answered_through=0)
    Event.objects.update(at=timezone.now() - timedelta(minutes=5))
    Endpoint.objects.create(name="shop", url=desk.url, failing_since=long_ago)
    AuditEntry.objects.create(action="backup.made", at=long_ago)
    Budget.objects.create(pk=1, tokens_per_day=400)
    blank = {"request_seq": 1, "epoch": 0, "arguments": {}, "request": {"method": "POST", "url": desk.url}}
    blank |= {"tool": "cancel_order", "title": "Cancel the order"}
    Change.objects.create(id=uuid4(), conversation_id=paid.id, status="unknown", moved_at=long_ago, **blank)
    killed = Worker.objects.get()
    killed.pk, killed.host, killed.pid, killed.seen_at = (
        uuid4(),
        "old",
        7,
        timezone.now() - timedelta(minutes=2),
    )
    killed.save()
    keep_watch()
    assert {name: text.replace("\xa0", " ") for name, text in problems(root).items()} == {
        "workers": "old:7 has been silent for 2 minutes.",
        "tools": "Stuck: 1, the oldest for 3 days.",
        "turns": "Waiting for a worker: 1, the oldest for 5 minutes.",
        "queue": "Waiting for a person: 3, the longest for 3 days.",
        "providers": "“main” is failing: HTTP 401.",
        "budget": "90% of today's budget is used.",
        "payouts": "Stuck: 1, the oldest for 3 days.",
        "webhooks": "Failing endpoints: 1, the longest for 3 days.",
        "backup": "The last one was made 3 days ago.",
    }
    request.getfixturevalue("desk_in_a_browser")
    page = logged_in(request.getfixturevalue("open_page"), desk, User.objects.get(username="root"), "/admin/")
    assert_accessible(page)
    page.locator(".verdict").get_by_role("link", name="Payouts").click()
    page.wait_for_url("**/status/#payouts")
    assert_accessible(page)


def test_a_restored_install_knows_its_backup_and_names_who_has_access(desk, heartbeat):
    Heartbeat().beat()
    key, made_at = desk.api("shop").key, (timezone.now() - timedelta(days=3, hours=1)).isoformat()
    AuditEntry.objects.create(action="backup.restored", details={"made_at": made_at})
    heartbeat.beat()
    access, backup = outgoing.backup()
    assert ("olga, omar" in access.advice, key[:6] in access.advice) == (True, True)
    assert (backup.text, Worker.objects.count()) == ("The last one was made 3\xa0days ago.", 1)
    Endpoint.objects.create(name="shop", secret="of another key", failing_since=timezone.now())
    assert "SECRET_KEY_FALLBACKS" in next(outgoing.webhooks()).advice


def test_a_worker_is_healthy_while_its_heartbeat_is_fresh(transactional_db, heartbeat, settings, monkeypatch):
    def check():
        call_command("worker", "--check")

    settings.EMBEDDED = False
    monkeypatch.setattr(worker, "redis_problem", lambda: None)
    heartbeat.beat()
    check()
    for change in ({"host": "another"}, {"host": Worker.objects.get().host, "seen_at": "2020-01-01T00:00Z"}):
        Worker.objects.update(**change)
        with pytest.raises(CommandError, match="No worker on this host"):
            check()
    heartbeat.stop()
    heartbeat.beat()
    assert not Worker.objects.exists()


def test_the_checklist_ticks_itself_and_goes_when_hidden_or_done(desk, model, root, settings):
    def to_do():
        return [step.title for step in root.get("/admin/").context["steps"] if not step.is_done]

    settings.REFUND_GATEWAY = "manual"
    on_the_server = ["Connect a payment gateway", "Set up e-mail", "Make a backup"]
    assert to_do() == ["Add help articles", *on_the_server, "Confirm the budgets", "Try the chat"]
    links = [step.url for step in root.get("/admin/").context["steps"] if step.url]
    assert {root.get(link, follow=True).status_code for link in links} == {200}
    assert "Set up your desk" not in root.get("/admin/privacy/").text
    assert "Set up your desk" not in browser_of(desk.edda).get("/admin/").text
    assert "Set up your desk" not in root.post("/admin/status/checklist/", follow=True).text
    assert "5 of 11 done" in root.post("/admin/status/checklist/", {"show": ""}, follow=True).text

    Article.objects.create(title="Returns", body="Within 30 days.")
    submit(root, Budget.objects.get())
    settings.REFUND_GATEWAY, settings.DEFAULT_FROM_EMAIL = "sandbox", "desk@example.com"
    AuditEntry.objects.create(action="backup.made")
    assert to_do() == ["Try the chat"]
    model.will("Hello.")
    desk.chat().ask("Hi")
    assert to_do() == []
    Provider.objects.all().delete()
    assert "Set up your desk" not in root.get("/admin/").text
