import pytest
from django.contrib.auth.models import User

from support.accounts.models import ApiKey
from support.conversations.models import Conversation
from support.refunds.models import Refund
from tests.helpers.clients import Api, fetch
from tests.helpers.desk import everything_stored, settle


def test_health_and_the_description_need_no_key(desk):
    assert fetch(f"{desk.url}/healthz") == (200, '{"status": "ok"}')
    assert "/api/v1/refunds/{id}/approve" in fetch(f"{desk.url}/api/v1/openapi.json")[1]


def test_a_shop_opens_a_conversation_and_reads_it_page_by_page(desk, model):
    model.will("Hi Cleo.")
    shop = desk.api("shop")
    chat = shop.open_chat("cleo")
    chat.ask("Hello")
    chat.close()
    assert Conversation.objects.get().customer == desk.cleo
    _, first = shop.get(f"/conversations/{chat.id}/events?after=0&limit=2")
    assert [(row["seq"], row["role"], row["text"]) for row in first["results"]] == [
        (1, "customer", "Hello"),
        (2, "agent", "Hi Cleo."),
    ]
    _, second = shop.get(first["next"])
    assert ([row["kind"] for row in second["results"]], second["next"]) == (["turn_end"], None)
    assert chat.id in shop.post(f"/conversations/{chat.id}/socket")[1]["socket_url"]


def test_a_key_is_stored_only_as_a_hash_and_can_be_revoked(desk):
    api = desk.api("reviewer")
    assert api.key not in everything_stored()
    assert api.get("/refunds") == (200, {"results": [], "next": None})
    assert Api(desk.url, api.key + "x").get("/refunds")[0] == 401
    User.objects.update(is_active=False)
    assert api.get("/refunds")[0] == 401
    User.objects.update(is_active=True)
    ApiKey.objects.all().delete()
    assert api.get("/refunds")[0] == 401


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{oops", 400),
        (b"\xff\xfe", 400),
        (b"[" * 100_000, 400),
        ({}, 422),
        ({"customer": {"external_id": " "}}, 422),
        ({"customer": {"external_id": "a\0"}}, 422),
        ({"customer": {"external_id": "a\ud800"}}, 422),
        ({"customer": {"external_id": "x" * 201}}, 422),
        ({"customer": {"external_id": "cleo"}, "team": "nope"}, 422),
        (b" " * 3_000_000, 413),
    ],
    ids=range(10),
)
def test_a_bad_request_is_refused_with_its_cause(desk, body, status):
    code, answer = desk.api("shop").post("/conversations", body)
    assert (code, type(answer["detail"]), Conversation.objects.count()) == (status, str, 0)


def test_a_takeover_has_one_winner(desk):
    path, first = f"/conversations/{desk.chat().id}/takeover", desk.api("operator")
    assert [first.post(path)[0], first.post(path)[0], desk.api("operator").post(path)[0]] == [200, 200, 409]


def test_refunds_are_listed_filtered_and_paged(desk):
    for amount, order in ((100, "ORD-1"), (800, "ORD-2"), (50.5, "ORD-1")):
        desk.request_refund(amount, order)
    api = desk.api("approver")

    def rows(query):
        _, page = api.get(query)
        return [(row["order"], row["amount"], row["status"]) for row in page["results"]] + (
            rows(page["next"]) if page["next"] else []
        )

    everything = [("ORD-1", "100.00", "paid"), ("ORD-2", "800.00", "flagged"), ("ORD-1", "50.50", "flagged")]
    assert rows("/refunds?order=&status=&limit=2") == everything
    assert rows("/refunds?order=ORD-1") == everything[::2]
    assert rows("/refunds?status=flagged") == everything[1:]
    assert [api.get(f"/refunds?{query}")[0] for query in ("status=nope", "order=%00", "after=1")] == [422] * 3


def test_m1_a_refund_is_decided_once(desk):
    api, path = desk.api("approver"), f"/refunds/{desk.request_refund(800)[1].pk}"
    assert api.post(f"{path}/approve", {"expected_amount": "700"})[0] == 409
    assert api.post(f"{path}/approve", {"ammount": "300"})[0] == 422
    assert api.post(f"{path}/approve", {"amount": "900"})[0] == 422
    status, body = api.post(f"{path}/approve", {"amount": 300.1, "expected_amount": "800.00"})
    assert (status, body["amount"]) == (200, "300.10")
    assert (
        api.post(f"{path}/approve")
        == api.post(f"{path}/reject", {})
        == (
            409,
            {"detail": "key4 has already approved this for $300.10.", "code": "conflict"},
        )
    )
    settle()
    assert Refund.objects.get().status == "paid"


def test_an_automatic_refund_cannot_be_decided_again(desk):
    assert desk.api("approver").post(f"/refunds/{desk.request_refund(5)[1].pk}/reject")[0] == 409


def test_a_wrong_field_path_or_host_is_named(desk):
    api = desk.api("shop")
    assert (
        api.post("/conversations", {"customer": {}})[1]["detail"] == "customer.external_id: Field required."
    )
    assert api.post("/conversations/", {})[1]["detail"].startswith("There is no such path")
    status, page = fetch(f"{desk.url}/chat/", headers={"Host": "other.example"})
    assert (status, "PUBLIC_URL" in page) == (400, True)
    assert fetch(f"{api.url}/openapi.json", headers={"Host": "other.example"})[0] == 400
