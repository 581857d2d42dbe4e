from datetime import timedelta
from io import BytesIO
from uuid import uuid4
from zipfile import ZipFile

from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents_app.spec.yaml_form import dump_team
from support.accounts.models import AuditEntry
from support.api import customers
from support.conversations.actions import open_conversation, post_note
from support.conversations.labels import add_tag
from support.conversations.models import Conversation, Customer
from support.evals import leases
from tests.evals.helpers import add_case
from tests.helpers.desk import add_order, settle
from tests.helpers.engine import team
from tests.studio.test_releases import KIND, STRICT


def in_process(api):
    return Client(headers={"Authorization": f"Bearer {api.key}"})


def test_every_list_pages_in_a_stable_order_at_a_fixed_cost(desk):
    api, now = desk.api("approver", "editor"), timezone.now()
    for number in range(5):
        customer = Customer.objects.create(external_id=f"c{number}")
        chat = open_conversation(customer, desk.team, channel="sms")
        add_tag(chat.pk, f"tag{number}")
        post_note(first := Conversation.objects.earliest("created_at").pk, "Hm", author=desk.olga)
        asked = {"id": str(uuid4()), "order": add_order(customer, f"N-{number}").number, "amount": "900"}
        made = [api.post("/refunds", asked | {"reason": "Broken"}) for _ in range(2)]
        assert (made[0], made[0][1]["status"]) == (made[1], "flagged")
    for spec in (team(), team(triage=KIND)):
        desk.run_team(spec)
    Conversation.objects.exclude(pk=first).update(created_at=now + timedelta(seconds=9))  # A tie.
    client = in_process(api)
    lists = {"conversations": 3, "customers": 2, "orders": 2, "refunds": 2, "approvals": 2, "teams": 2}
    for path, queries in (lists | {"teams/test/releases": 3, f"conversations/{first}/events": 3}).items():
        with CaptureQueriesContext(connection) as captured:
            whole = client.get(f"/api/v1/{path}").json()["results"]
        assert (path, len(captured), len(whole) > 1) == (path, queries, True)
        page, rows = {"next": f"/api/v1/{path}?limit={len(whole) // 2}"}, []
        while page["next"]:
            rows += (page := client.get(page["next"]).json())["results"]
        assert rows == whole

    def found(query):
        return len(api.get(f"/conversations?{query}")[1]["results"])

    assert [found("customer=c1"), found("channel=sms&owner=agent&is_resolved=false"), found("team=no")] == [
        1,
        5,
        0,
    ]
    assert [found(f"updated_since={year}-01-01T00:00:00%2B14:00") for year in ("0001", "9999")] == [5, 0]
    newest = open_conversation(desk.cleo, desk.team)
    Conversation.objects.filter(pk=newest.pk).update(created_at=now + timedelta(days=1))
    following = api.get("/conversations?limit=1")[1]["next"]
    newest.delete()
    assert len(api.get(following.replace("limit=1", "limit=9"))[1]["results"]) == 5


def test_a_customer_is_added_updated_field_by_field_exported_and_erased(desk):
    shop, lina = desk.api("shop"), {"external_id": "shop/7"}
    status, made = shop.post("/customers", lina | {"name": "Lina", "context": {"tier": "premium"}})
    assert (status, shop.post("/customers", lina | {"email": "lina@example.com"})[0]) == (201, 200)
    for wrong in ({"email": "lina"}, {"context": {"teir": "premium"}}, {"context": {"tier": "best"}}):
        assert shop.post("/customers", {"external_id": "other"} | wrong)[0] == 422
    stored = made | {"email": "lina@example.com"}
    assert shop.get(f"/customers/{made['id']}") == (200, stored)
    assert shop.get("/customers?email=LINA@example.com")[1]["results"] == [stored]
    assert shop.get("/customers?external_id=other")[1]["results"] == []
    for blank in (
        "/customers?external_id=",
        "/customers?email=%20",
        "/orders?customer_id=",
        "/conversations?customer=",
    ):
        assert shop.get(blank)[0] == 422
    chat = shop.post("/conversations", {"customer": lina})[1]["id"]
    assert shop.get(f"/conversations/{chat}/context")[1]["tier"] == "premium"

    officer, path = desk.api("privacy"), f"/customers/{made['id']}"
    archive = ZipFile(BytesIO(in_process(officer).get(f"/api/v1{path}/export").getvalue()))
    assert b"lina@example.com" in archive.read("customer.json")
    assert officer.post(f"{path}/erase")[1]["conversations"] == 1
    assert [shop.get(each)[0] for each in (path, f"/conversations/{chat}")] == [404, 404]


def test_a_team_goes_in_as_yaml_through_the_gate_and_back(desk, model, monkeypatch):
    monkeypatch.setattr(leases, "CASES_AT_ONCE", 1)
    api = desk.api("editor")

    def put(spec, path="/teams/test/yaml"):
        return api.request("PUT", path, spec if isinstance(spec, bytes) else dump_team(spec).encode())

    def publish(spec, *answers):
        model.will(*answers)
        status, started = api.post("/teams/test/publish", {"version": put(spec)[1]["version"]})
        assert (status, started["progress"]["total"]) == (202, 2)
        settle()
        return api.get(f"/teams/test/publications/{started['id']}")[1]

    assert put(b"slug: [")[1]["detail"].startswith("Line 1")
    for awkward in (r"\0", r"\ud800"):
        text = dump_team(team(triage={"instructions": "HERE"})).replace("HERE", f'"a{awkward}"')
        assert put(text.encode())[0] == 422
    assert [put(team(), "/teams/shop/yaml")[0], put(team())[0], put(team())[0]] == [422, 201, 200]
    assert in_process(api).get("/api/v1/teams/test/yaml").text == dump_team(team())
    assert api.post("/teams/test/publish", {"version": "stale"})[1]["code"] == "invalid_team"
    assert api.post("/teams/test/publish")[1]["release"] == 1
    add_case(type(desk.team).objects.get(slug="test"), "When do you open?", says=["nine"])
    refused = publish(team(triage=KIND), "No idea.", "At nine.")
    assert (refused["state"], refused["progress"]["failed"], bool(refused["reasons"])) == ("refused", 1, True)
    assert api.post(f"/teams/test/publications/{refused['id']}/cancel")[0] == 409
    assert api.get("/teams/test")[1]["has_unpublished_changes"]
    assert publish(team(triage=STRICT), "At nine.")["release"] == 2
    restored = api.post("/teams/test/releases/1/rollback")[1]
    assert (restored["number"], restored["is_live"], restored["published_by"]) == (3, True, "key4")
    assert api.get("/teams/test/releases/3")[1]["yaml"] == dump_team(team())
    actions = list(AuditEntry.objects.filter(actor__username="key4").values_list("action", flat=True))
    assert (actions.count("release.published"), actions.count("team.draft_replaced")) == (3, 4)


def test_every_error_has_one_shape_and_says_when_to_retry(desk, settings, monkeypatch):
    client, chat = in_process(desk.api("shop")), f"/api/v1/conversations/{uuid4()}"

    def fails(fault):
        monkeypatch.setattr(customers, "page_of", lambda *_, **__: (_ for _ in ()).throw(fault))
        return client.get("/api/v1/customers")

    def write():
        return client.post(f"{chat}/messages", {"id": "1", "text": "Hi"}, content_type="application/json")

    answers = [
        client.post(f"{chat}/messages", "{", content_type="application/json"),
        Client().get(chat),
        client.get("/api/v1/teams"),
        write(),
        client.delete(chat),
        client.get("/api/v1/customers?limit=101"),
        fails(ValueError("A private detail")),
        fails(OperationalError()),
    ]
    settings.RATE_LIMIT_FACTOR = 1 / 30  # One message, and forty calls.
    answers += [write(), [client.get(chat) for _ in range(40)][-1]]
    assert [answer.status_code for answer in answers] == [400, 401, 403, 404, 405, 422, 500, 503, 429, 429]
    assert all(
        answer.json().keys() == {"detail", "code"} and "private" not in answer.text for answer in answers
    )
    assert [answer["Retry-After"] for answer in answers[-3:]] == ["10", "60", "60"]


def test_the_reference_has_every_call_and_no_script(client):
    page = client.get("/api/v1/docs")
    calls = [
        call for path in client.get("/api/v1/openapi.json").json()["paths"].values() for call in path.values()
    ]
    assert all(page.text.count(f'id="{call["operationId"]}"') == 1 and call["description"] for call in calls)
    assert "default-src 'self'" in page["Content-Security-Policy"]
    assert "<script" not in page.text
    assert """--json &#x27;{&quot;score&quot;: 5}""" in page.text
