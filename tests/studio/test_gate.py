from functools import partial
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.drafts import lock_team
from agents_app.definitions.models import Provider, Team
from agents_app.spec.yaml_form import dump_team
from support.accounts.models import AuditEntry
from support.evals import leases
from support.evals.models import Run
from support.evals.signals import run_finished
from support.studio import gate
from support.studio.models import Publication
from tests.evals.helpers import add_case
from tests.helpers.admin import submit
from tests.helpers.desk import browser_of, settle, staff
from tests.helpers.engine import team
from tests.helpers.provider import answer
from tests.helpers.races import race
from tests.studio.test_releases import KIND, STRICT, versions

RIGHT, WRONG = "We open at nine.", "No idea."


@pytest.fixture
def gated(studio, monkeypatch):
    """One case. The model answers it for the draft first, and once for each live release."""
    monkeypatch.setattr(leases, "CASES_AT_ONCE", 1)
    add_case(studio.team, "When do you open?", says=["nine"])
    return studio


def publish(studio, spec, **form):
    import_team(spec)
    studio.post("publish/", parts=["*", "triage", "refunds"], **form)
    return latest()


def latest():
    settle()
    return Publication.objects.latest("pk")


def page_of(studio, publication):
    return studio.browser.get(publication.get_absolute_url()).text


def test_a_worse_draft_is_refused_at_every_door_until_an_administrator_overrides(gated, model, admin_client):
    model.will(WRONG, RIGHT, WRONG, WRONG)
    assert publish(gated, team(triage=KIND)).state == "refused"
    assert "also has changes by a command" in submit(gated.browser, gated.team, "_publish").text
    submit(gated.browser, gated.team.agents.first(), "_publish", **STRICT)
    assert latest().state == "refused"
    refused = publish(gated, team(triage=KIND), to="canary", share=5)
    assert (Publication.objects.filter(state="refused").count(), gated.team.releases.count()) == (3, 1)
    page = page_of(gated, refused)
    assert "The gate refused this draft" in page
    assert page.index("Worse than on the live release") < page.index("When do you open?")
    assert "Why the last publish did not go live" in gated.get().text

    path = refused.get_absolute_url()
    assert gated.browser.post(path, {"reason": "Trust me"}).status_code == 403
    assert "needs a reason" in admin_client.post(path, {"reason": " "}).text
    import_team(team(triage=STRICT))
    for _ in range(2):
        admin_client.post(path, {"reason": "The <case> is stale"})
    assert Team.objects.get(slug="test").canary_release.digest == team(triage=KIND).digest
    entry = AuditEntry.objects.get(action="gate.overridden")
    assert (entry.actor.username, entry.details["reason"]) == ("admin", "The <case> is stale")
    first = Publication.objects.earliest("pk").get_absolute_url()
    assert "Promote it or stop it first" in admin_client.post(first, {"reason": "Too"}).text
    for widening in ({"promote": ""}, {"share": 6}):
        assert (
            "only someone who may" in gated.browser.post(gated.path("canary/2/"), widening, follow=True).text
        )
    admin_client.post(gated.path("canary/2/"), {"promote": ""})
    assert gated.get("history/").text.count("overridden:</strong> The &lt;case&gt; is stale") == 2
    assert "out of date" in admin_client.post(first, {"reason": "Too"}).text

    assert "Release 4 of Test is live" in gated.post("releases/1/").text
    assert Run.objects.count() == 3


def test_a_draft_that_is_no_worse_passes_but_one_that_cannot_be_proved_does_not(gated, model):
    model.will(WRONG, WRONG)
    assert "no worse than release 1" in page_of(gated, publish(gated, team(triage=KIND), note="Kinder"))
    assert gated.team.releases.get(number=2).note == "Kinder"
    Provider.objects.all().delete()
    assert "Some cases could not run" in page_of(gated, publish(gated, team(triage=STRICT)))
    assert versions(gated) == (team(triage=KIND), team(triage=STRICT))


def test_the_snapshot_that_was_checked_goes_live_once_even_if_the_worker_dies_before_the_swap(gated, model):
    model.will(answer(pause := model.pause(), RIGHT), RIGHT)
    import_team(team(triage=KIND, refunds=STRICT))
    for _ in range(2):
        assert "Running the cases" in gated.post("publish/", parts=["triage"]).text
    pause.wait_until_reached()
    with transaction.atomic():
        lock_team(gated.team.pk)  # Nothing holds it meanwhile.
    assert "The cases are running for a publish by edda" in gated.get().text
    assert "Cancel that first" in gated.post("discard/", seen_at="publish/").text
    colleague = submit(browser_of(staff("Ezra", "editor")), gated.team, name="Unchecked")
    with pytest.raises(gate.Conflict, match="a publish by edda"):
        gate.publish(gated.team, by=colleague.wsgi_request.user)
    run_finished.disconnect(gate.settle_after)
    try:
        pause.release()
        assert latest().is_checking
    finally:
        run_finished.connect(gate.settle_after)
    for _ in range(2):
        gate.wake_due_publications()
    assert "Release 2 is live" in page_of(gated, latest())
    assert versions(gated) == (team(triage=KIND), team(name="Unchecked", triage=KIND, refunds=STRICT))
    assert (gated.team.releases.count(), Run.objects.count()) == (2, 1)
    assert "Passed the gate" in gated.get("history/").text


def test_a_publish_gives_way_to_a_newer_one_a_cancellation_and_a_rollback(desk, gated):
    def begin(name):
        return gate.publish(import_team(team(name=name)), by=desk.edda, in_background=False)

    publish_team(import_team(team(triage=KIND)), by=None)
    replaced, cancelled = begin("A"), begin("B")
    gated.browser.post(cancelled.get_absolute_url(), {"cancel": ""})
    overtaken = begin("C")
    gated.post("releases/1/")
    for publication, why in (replaced, "took its place"), (cancelled, "cancelled"), (overtaken, "came first"):
        assert why in page_of(gated, publication)
    assert set(Run.objects.values_list("state", flat=True)) == {"cancelled"}
    assert versions(gated)[0] == team()


@pytest.mark.parametrize("has_cases", [True, False])
def test_two_tabs_at_once_make_one_release(desk, gated, model, has_cases):
    gated.team.cases.update(is_active=has_cases)
    model.will(RIGHT, RIGHT)
    click = partial(gate.publish, import_team(team(triage=KIND)), by=desk.edda)
    (first, second), _ = race([click, click], pause_after="support.studio.gate.freeze")
    settle()
    assert (first, gated.team.releases.count()) == (second, 2)


def test_the_command_fails_on_a_refusal_keeps_the_draft_and_can_override(gated, model, tmp_path):
    (file := tmp_path / "team.yaml").write_text(dump_team(team(triage=KIND)))
    printed = StringIO()
    run = partial(call_command, "team", "import", str(file), "--publish", stdout=printed, stderr=StringIO())
    model.will(WRONG, RIGHT, WRONG)
    with pytest.raises(CommandError, match="needs a reason"):
        run("--override", "")
    with pytest.raises(CommandError, match=r"It stays a draft\. The gate refused it, because it is worse"):
        run()
    assert "When do you open?" in printed.getvalue()
    assert versions(gated) == (team(), team(triage=KIND))
    run("--override", "Hotfix")
    assert printed.getvalue().endswith("Release 2 is live.\n")
    assert AuditEntry.objects.get(action="gate.overridden").details["reason"] == "Hotfix"
    assert AuditEntry.objects.filter(action="release.published", actor=None, details__release=2).exists()


def test_a_bundled_team_brings_its_cases_by_either_door(desk, studio):
    call_command("team", "import", "shop", "--publish", stdout=StringIO())
    shop = Team.objects.get(slug="shop")
    count = shop.cases.count()
    assert count >= 50
    shop.cases.first().delete()
    preview = studio.browser.post("/admin/studio/import/", {"bundled": "shop"}).context
    form = {"bundled": preview["bundled"], "reviewed": preview["preview"].version}
    assert "Added 1 bundled case." in studio.browser.post("/admin/studio/import/", form, follow=True).text
    assert shop.cases.count() == count
