import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from agents_app.definitions.actions import import_team, publish_team
from agents_app.definitions.models import Agent, Release, Team
from agents_app.definitions.specs import draft_spec, live_spec
from tests.helpers.admin import submit
from tests.helpers.desk import browser_of, staff
from tests.helpers.engine import team
from tests.helpers.teams import EVERY_PART, EVERY_PART_YAML

KIND, STRICT = {"instructions": "Route the <b>dear</b> customer."}, {"instructions": "Be strict."}


def versions(studio):
    row = Team.objects.get(pk=studio.team.pk)
    return live_spec(row), draft_spec(row)


def test_the_review_marks_what_differs_and_only_ticked_agents_go_live(studio):
    import_team(team(triage=KIND, refunds=STRICT))
    assert "Route the <ins>&lt;b&gt;dear&lt;/b&gt; </ins>customer." in studio.get("publish/").text
    page = studio.post("publish/", parts=["refunds"], note="Stricter").text
    assert "Release 2 of Test is live" in page
    assert "has unpublished changes" in page
    assert versions(studio) == (team(refunds=STRICT), team(triage=KIND, refunds=STRICT))
    assert "Tick what you want" in studio.post("publish/").text
    assert "The draft is the same" in studio.post("publish/", parts=["triage"]).text
    assert list(studio.team.releases.order_by("number").values_list("note", flat=True)) == [
        "",
        "Stricter",
        "",
    ]


def test_a_part_that_needs_another_is_not_published_alone(studio):
    import_team(team(context=[{"name": "tier"}], refunds={"instructions": "{{ context.tier }}"}))
    assert "needs a part that you did not" in studio.post("publish/", parts=["refunds"]).text
    assert versions(studio)[0] == team()


@pytest.mark.parametrize("page", ["publish/", "discard/", "releases/1/"])
def test_nothing_is_done_to_changes_that_the_editor_has_not_seen(studio, page):
    publish_team(import_team(team(name="Second")), by=None)
    import_team(team(refunds=STRICT))
    seen = studio.get("publish/").context["reviewed"]
    submit(studio.browser, Agent.objects.get(team=studio.team, slug="refunds"), instructions="Pay anyone.")
    before = versions(studio)
    refusal = studio.post(page, seen_at="publish/", reviewed=seen, parts=["refunds"]).text
    assert "changed since you opened this page" in refusal
    assert versions(studio) == before


def test_publishing_warns_and_still_publishes(studio):
    import_team(team(triage={"handoffs": []}))
    assert "Nothing leads to Refunds" in studio.get("publish/").text
    messages = [str(message) for message in studio.post("publish/", parts=["triage"]).context["messages"]]
    assert ["is live" in messages[0], "Nothing leads to Refunds" in messages[1]] == [True, True]


def test_a_rollback_is_live_at_the_next_turn_and_the_draft_follows_but_loses_no_edit(desk, model, studio):
    chat = desk.chat()
    publish_team(import_team(team(triage=KIND, refunds=STRICT)), by=None)
    unpublished = {"instructions": "Work in progress."}
    import_team(team(triage=KIND, refunds=unpublished))
    assert "Release 3 of Test is live" in studio.post("releases/1/").text
    assert versions(studio) == (team(), team(refunds=unpublished))
    model.will("Hi.")
    chat.ask("Hello")
    assert "dear" not in model.sent()


def test_one_agent_can_be_rolled_back_alone(studio):
    publish_team(import_team(team(name="New", triage=KIND, refunds=STRICT)), by=None)
    studio.post("releases/1/", agent="refunds")
    assert versions(studio) == (team(name="New", triage=KIND),) * 2
    assert Release.objects.latest("pk").note == "Rolled Refunds back to release 1."
    assert "has no agent" in studio.post("releases/1/", agent="nobody").text


def test_a_rollback_brings_back_a_deleted_agent_in_its_place(studio):
    publish_team(
        import_team(team(entry="refunds", agents=[team().agents[1].model_dump() | {"handoffs": []}])), by=None
    )
    assert "The draft is the same" in studio.post("releases/1/").text
    assert versions(studio) == (team(), team())


def test_the_history_says_who_changed_what_and_keeps_what_was_discarded(studio):
    submit(
        studio.browser, Agent.objects.get(team=studio.team, slug="refunds"), instructions="Handle complaints."
    )
    studio.post("discard/", seen_at="publish/")
    assert versions(studio) == (team(), team())
    history = studio.get("history/")
    assert [str(moment.edit or moment.release) for moment in history.context["moments"]] == [
        "Discarded the unpublished changes by edda",
        "Saved in the admin by edda",
        "Release 1",
        "Imported a file by a command",
    ]
    assert "Handle <ins>complaints</ins>." in history.text
    assert len(studio.get("history/?releases").context["moments"]) == 1


def upload(studio, text):
    return studio.browser.post("/admin/studio/import/", {"file": SimpleUploadedFile("t.yaml", text.encode())})


def confirm(studio, preview):
    data = {
        "text": preview.context["text"].replace("\n", "\r\n"),
        "reviewed": preview.context["preview"].version,
    }
    return studio.browser.post("/admin/studio/import/", data, follow=True)


def test_a_file_is_previewed_then_imported_and_exports_as_it_came(studio):
    preview = upload(studio, EVERY_PART_YAML)
    assert not Team.objects.filter(slug="every").exists()
    studio.team = confirm(studio, preview).context["team"]
    assert versions(studio) == (None, EVERY_PART)
    assert "is the same as this file" in upload(studio, studio.get("export/").text).text
    assert "changed since you opened" in confirm(studio, preview).text


def test_a_faulty_file_names_its_line_and_changes_nothing(studio):
    page = upload(studio, EVERY_PART_YAML.replace("entry: front", "entry: <back>")).text
    assert "Line 3: entry: Start with a letter" in page
    assert not Team.objects.filter(slug="every").exists()


def test_the_studio_is_closed_to_other_roles_and_looking_is_not_changing(desk, studio):
    viewer = staff("Vic")
    viewer.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    import_team(team(refunds=STRICT))
    pages = [studio.path(page) for page in ("", "publish/", "history/", "releases/1/", "export/")]
    writes = [
        *map(studio.path, ("publish/", "discard/", "releases/1/", "playground/")),
        "/admin/studio/import/",
    ]
    writes.append(f"/admin/definitions/rule/try/?team={studio.team.pk}")
    remy, vic = browser_of(desk.remy), browser_of(viewer)
    assert {remy.get(page).status_code for page in pages} == {403}
    assert {vic.get(page).status_code for page in pages} == {200}
    assert {vic.post(page, {"parts": "refunds", "reviewed": "x"}).status_code for page in writes} == {403}
    for kind in ("agent", "handoff", "rule"):
        row = Agent._meta.apps.get_model("definitions", kind).objects.first()
        assert vic.get(f"/admin/definitions/{kind}/{row.pk}/change/").status_code == 200


def test_save_and_publish_stops_at_the_review_when_a_colleague_has_changes_too(studio):
    triage, refunds = studio.team.agents.all()
    submit(browser_of(staff("Ezra", "editor")), refunds, instructions="Half writ")
    page = submit(studio.browser, triage, "_publish", **KIND)
    assert "also has changes by ezra" in page.text
    assert (page.request["PATH_INFO"], versions(studio)[0]) == (studio.path("publish/"), team())
    assert "Release 2 of Test is live" in submit(studio.browser, refunds, "_publish", **STRICT).text


def test_the_draft_follows_a_rollback_even_while_another_part_is_broken(studio):
    publish_team(import_team(team(refunds=STRICT)), by=None)
    studio.team.agents.filter(slug="triage").update(must_hand_off=True, instructions="{{ context.gone }}")
    assert "were left as they are" in studio.post("releases/1/").text
    assert versions(studio)[1].agent("refunds") == team().agent("refunds")


def test_a_browsers_line_ends_are_no_change(studio):
    import_team(team(triage={"instructions": "One.\nTwo."}))
    before = studio.team.edits.count()
    submit(studio.browser, studio.team.agents.first(), instructions="One.\r\nTwo.")
    assert studio.team.edits.count() == before


def test_save_and_publish_does_not_bring_back_what_was_rolled_back(studio):
    triage, refunds = studio.team.agents.all()
    submit(studio.browser, refunds, "_publish", instructions="Pay anyone.")
    submit(studio.browser, refunds, name="Money")
    studio.post("releases/1/", agent="refunds")
    assert "changes that were rolled back" in submit(studio.browser, triage, "_publish", **KIND).text
    assert versions(studio)[0] == team()
