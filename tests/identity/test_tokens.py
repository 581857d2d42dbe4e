import time

import jwt
import pytest
from playwright.sync_api import expect

from support.conversations.models import Conversation, Customer
from tests.helpers.provider import call

SECRET = "s" * 40


@pytest.fixture(autouse=True)
def _secret(settings):
    settings.IDENTITY_SECRET = SECRET


def token(secret=SECRET, algorithm="HS256", lasts=600, **claims):
    claims = {"sub": "cleo", "exp": time.time() + lasts} | claims
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, secret, algorithm)


def test_a_token_opens_the_customers_one_conversation_and_sets_no_cookie(desk, client):
    first, second = (client.post("/chat/socket/", {"identity": token(name="Cleo M")}) for _ in range(2))
    conversation = Conversation.objects.get()
    assert first.json()["id"] == second.json()["id"] == str(conversation.pk)
    assert (conversation.customer, conversation.customer.name, list(first.cookies)) == (
        desk.cleo,
        "Cleo M",
        [],
    )
    client.post("/chat/socket/", {"identity": token(sub="new", email="new@example.com")})
    assert Customer.objects.get(external_id="new").email == "new@example.com"


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: token("x" * 40), "Signature verification failed"),
        (lambda: token(None, "none"), "alg value is not allowed"),
        (lambda: token(lasts=-120), "has expired"),
        (lambda: token(lasts=3 * 86400), "within 24 hours"),
        (lambda: token(exp=None), "`exp` is not valid"),
        (lambda: token(sub=None), "`sub` is not valid"),
        (lambda: token(sub=42), "must be a string"),
        (lambda: token(sub="a\x00"), "`sub` is not valid"),
        (lambda: "退款\x00", "not valid"),
    ],
)
def test_a_bad_token_opens_nothing_and_says_why(desk, client, make, said):
    response = client.post("/chat/socket/", {"identity": make()})
    assert (response.status_code, Conversation.objects.count()) == (401, 0)
    assert said in response.json()["detail"]


def test_without_a_secret_no_token_is_believed(desk, client, settings):
    settings.IDENTITY_SECRET = ""
    assert (
        "IDENTITY_SECRET is not set" in client.post("/chat/socket/", {"identity": token()}).json()["detail"]
    )


def test_the_shops_link_signs_a_customer_in_for_that_tab(desk, model, open_page):
    page = open_page(f"{desk.url}/chat/#identity={token()}")
    model.will(
        call("transfer_to_orders", intent="x"), call("get_order", order_id="ORD-2"), "It is delivered."
    )
    page.get_by_label("Message").fill("Where is ORD-2?")
    page.keyboard.press("Enter")
    expect(page.locator("#log")).to_contain_text("It is delivered.")
    assert ('"total": "1000.00"' in model.said_by("tool")[0], page.url) == (True, f"{desk.url}/chat/")
    page.reload()
    expect(page.locator("#log")).to_contain_text("It is delivered.")
    page.goto(f"{desk.url}/chat/#identity=")
    expect(page.locator("#log")).to_be_empty()
