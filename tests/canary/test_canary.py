from unittest.mock import patch
from uuid import UUID, uuid4

import pytest
from django.db import transaction

from agents_app.definitions.actions import import_team, roll_back
from agents_app.definitions.models import Provider, Release, Team
from agents_app.spec.validation import InvalidTeam
from support.accounts.models import AuditEntry
from support.canary.models import Canary
from support.conversations.actions import open_conversation
from support.conversations.log import lock_with_release
from support.conversations.models import Conversation
from support.turns.models import Turn
from tests.helpers.admin import submit
from tests.helpers.engine import team
from tests.helpers.provider import call, hand_off
from tests.studio.test_releases import KIND, STRICT, versions

RETURNS = {"slug": "returns", "name": "Returns", "instructions": "Take it back.", "tools": ["escalate"]}


def start(studio, spec, share=50, parts=("*", "triage", "refunds", "returns")):
    import_team(spec)
    return studio.post("publish/", parts=parts, to="canary", share=share)


def press(studio, number=2, **form):
    return studio.browser.post(studio.path(f"canary/{number}/"), form, follow=True).text


def opened(desk, percentile):
    """A conversation whose random id falls at this percentile."""
    key = UUID(int=uuid4().int // 200 * 100 + percentile)
    with patch.object(Conversation._meta.pk, "_get_default", lambda: key):
        return open_conversation(desk.cleo, Team.objects.get(slug="test")).pk


def answering_release(chat, model, *answers):
    model.will(*answers or ["Hi."])
    chat.ask("Hello")
    return Turn.objects.latest("pk").release.number


def audited():
    return [
        (row.action, row.actor.username, row.details["share"])
        for row in AuditEntry.objects.filter(action__startswith="canary.").order_by("pk")
    ]


def test_conversations_keep_their_arm_until_the_canary_is_promoted(
    desk, model, studio, django_assert_num_queries
):
    older = opened(desk, 0)
    assert "gets 10% of new" in start(studio, team(triage=KIND, refunds=STRICT), 10, ["triage"]).text
    chosen, passed_over = opened(desk, 9), opened(desk, 10)
    press(studio, share=90)
    later = opened(desk, 10)
    press(studio, share=1)
    chats = [desk.connect(pk) for pk in (older, passed_over, later, chosen)]
    assert [answering_release(chat, model) for chat in chats] == [1, 1, 2, 2]
    assert ["dear" in model.sent(index) for index in range(4)] == [False, False, True, True]
    assert Conversation.objects.get(pk=chosen).spec() == team(triage=KIND)
    with transaction.atomic(), django_assert_num_queries(1):
        lock_with_release(chosen)

    answering_release(chats[-1], model, call("escalate", reason="Stuck", summary="Stuck"))
    escalations = studio.get("canary/").context["rows"][0]
    assert [(arm["count"], arm["size"]) for arm in escalations["arms"]] == [(1, 2), (0, 1)]
    assert escalations["finding"] == "too_few"
    assert studio.get("canary/?recent").context["tallies"]["live"]["conversations"] == 0

    assert "The canary is still running" in studio.post("discard/", seen_at="publish/").text
    assert "Release 3 of Test is live" in press(studio, promote="")
    assert "already ended" in press(studio, promote="")
    assert versions(studio) == (team(triage=KIND),) * 2
    figures = studio.get("canary/2/").context["tallies"]
    assert [answering_release(chat, model) for chat in chats[:3]] == [3, 3, 3]
    assert studio.get("canary/2/").context["tallies"] == figures
    assert audited() == [
        ("canary.started", "edda", 10),
        ("canary.share_changed", "edda", 90),
        ("canary.share_changed", "edda", 1),
        ("canary.promoted", "edda", 1),
    ]


def test_a_stopped_canary_takes_its_agent_along_and_never_comes_back_unasked(desk, model, studio):
    agents = [*team(triage={"handoffs": []}).model_dump()["agents"], RETURNS]
    agents[0]["handoffs"] = [{"to": "returns", "description": "For returns."}]
    start(studio, tried := team(agents=agents))
    chat = desk.connect(opened(desk, 0))
    assert answering_release(chat, model, hand_off("returns"), "Send it back.") == 2
    press(studio, stop="")
    assert answering_release(chat, model) == 1
    assert "Route the customer." in model.said_by("system")[0]
    assert versions(studio) == (team(), tried)
    assert audited()[-1] == ("canary.stopped", "edda", 50)

    assert (
        "before the last canary"
        in submit(studio.browser, studio.team.agents.get(slug="refunds"), "_publish", **STRICT).text
    )
    assert studio.get("releases/2/").url == studio.path("canary/2/")
    with pytest.raises(InvalidTeam, match="never live"):
        roll_back(studio.team.releases.get(number=2), by=None)
    start(studio, team(triage=KIND), 99)
    assert "already ended" in press(studio, 2, promote="")
    assert answering_release(chat, model) == 1

    press(studio, 3, promote="")
    history = studio.get("history/?releases")
    changed = [[section.part for section in moment.sections] for moment in history.context["moments"]]
    assert changed[:3] == [["triage"], ["triage"], ["triage", "returns"]]  # Each against release 1.
    assert history.text.count("Roll back to release") == 1


def test_a_canary_holds_back_a_publish_but_not_a_rollback(desk, studio, admin_client):
    assert "whole percentage" in start(studio, team(name="Second"), "100").text
    studio.post("publish/", parts=["*"])
    assert "a change to compare" in start(studio, team(name="Second")).text
    start(studio, team(name="Second", triage={"provider": "main"}))
    for share in ("0", "2.5", "", "９" * 5000):
        assert "whole percentage" in press(studio, 3, share=share)
    assert "Promote it or stop it first" in studio.post("publish/", parts=["triage"]).text
    studio.post("discard/", seen_at="publish/")
    deleting = f"/admin/definitions/provider/{Provider.objects.get().pk}/delete/"
    assert "Release 3 of Second" in admin_client.post(deleting, {"post": "yes"}).text
    chosen = opened(desk, 0)

    assert "also stops the canary" in studio.get("releases/1/").text
    studio.post("releases/1/")
    assert (Canary.objects.get().state, Release.objects.latest("pk").number) == ("overtaken", 4)
    assert Conversation.objects.get(pk=chosen).spec() == team()
    assert "Stopped by a rollback" in studio.get("canary/").text
