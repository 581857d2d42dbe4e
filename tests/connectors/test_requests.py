"""One call, against a real server: what leaves, and what is made of the answer."""

import asyncio
import gzip
import json
from urllib.parse import parse_qsl, unquote, urlsplit
from uuid import uuid4

import pytest

from support.connectors.base import Caller, Verdict
from support.connectors.checks import tool_faults
from support.connectors.http_tools import connector_of
from support.core.errors import Refused
from tests.helpers.back_end import Says

from .tools import SECRET, unsaved

CLEO = Caller("cleo", "cleo@example.com", "chat-1")


def send(row, caller=CLEO, key=None, **arguments):
    tool = connector_of(row)
    return asyncio.run(tool.send(tool.prepare({"order_id": "A-1"} | arguments, caller), key))


def test_arguments_stay_data(shop):
    row = unsaved("track", shop.url + "/订单/{order_id}/state?user={customer.id}&why={reason}")
    for text in (
        "#W1",
        "a?admin=1",
        "a&user=nick",
        "me@host",
        "a b;c",
        "{customer.id}",
        "100%",
        "七",
        "a..b",
    ):
        send(row, order_id=text, reason=f"../{text}\r\nX-Admin: 1")
        target = urlsplit(shop.received[-1].target)
        assert list(map(unquote, target.path.split("/"))) == ["", "订单", text, "state"]
        assert parse_qsl(target.query) == [("user", "cleo"), ("why", f"../{text}\r\nX-Admin: 1")]
        assert "X-Admin" not in shop.received[-1].headers
    shop.received.clear()
    for text in ("", ".", "..", "../nick", "a/b", "a\\b", "%2F", "%2e%2e", "a\r\nb", "x" * 5000):
        with pytest.raises(Refused):
            send(row, order_id=text)
    assert shop.received == []


def test_identity_goes_by_code_and_only_when_proven(shop):
    body = '{"user": "{customer.id}", "lines": [{"why": "{reason}", "order": "{order_id}"}]}'
    row = unsaved("cancel", shop.url, method="POST", body=body, headers={"X-Mail": "{customer.email}"})
    send(row, Caller('名"\r\nX: 1', "a@b.c", "chat-1"), key := uuid4(), order_id='", "user": "nick')
    [request] = shop.received
    assert request.json == {"user": '名"\r\nX: 1', "lines": [{"order": '", "user": "nick'}]}
    assert unquote(request.headers["Switchboard-Customer"]) == '名"\r\nX: 1'
    sent = [request.headers[name] for name in ("X-Mail", "Authorization", "Idempotency-Key", "X")]
    assert sent == ["a@b.c", f"Bearer {SECRET}", str(key), None]
    for caller in (Caller(), Caller("cleo")):
        with pytest.raises(Refused):
            send(row, caller)
    send(unsaved("search", shop.url, for_visitors=True), Caller(), reason=["a", "b"])
    assert shop.received[1].target == "/?order_id=A-1&reason=a&reason=b"
    assert "Switchboard-Customer" not in shop.received[1].headers


def test_replies_are_bounded_and_go_nowhere_else(shop, other_shop, monkeypatch):
    monkeypatch.setenv("http_proxy", other_shop.url)
    monkeypatch.setenv("no_proxy", "")
    row = unsaved("cancel", shop.url, method="PUT", timeout=0.3)
    packed = Says(gzip.compress(bytes(10**6)), headers={"Content-Encoding": "gzip"})
    for says, verdict, words in [
        (
            Says(status=307, headers={"Location": other_shop.url, "Set-Cookie": "a=b"}),
            Verdict.UNCLEAR,
            "redirect",
        ),
        (packed, Verdict.DONE, "compressed"),
        (Says(b"x" * (2**20 + 1)), Verdict.DONE, "1 MiB"),
        (Says("x" * 8001), Verdict.DONE, "8000 characters"),
        (Says(b"[" * 500 + b"]" * 500), Verdict.DONE, "8000 characters"),
        (Says("x" * 100, drip_seconds=0.1), Verdict.UNCLEAR, "within 0.3 seconds"),
        (Says(status=0), Verdict.UNCLEAR, "broke"),
        (Says("Traceback", 500), Verdict.UNCLEAR, "HTTP 500"),
        (Says(status=401), Verdict.NOT_ADMITTED, "HTTP 401"),
        (Says(status=429), Verdict.NOT_REACHED, "HTTP 429"),
    ]:
        shop.received.clear()
        shop.will(says)
        outcome = send(row)
        assert (outcome.verdict, outcome.result, words in outcome.problem) == (verdict, {}, True), outcome
        assert [request.headers["Cookie"] for request in shop.received] == [None]
    assert other_shop.received == []
    for says, reply in [
        (Says({"why": f"Bad key {SECRET}"}, 422), {"why": "Bad key [secret]"}),
        (Says(b'\xef\xbb\xbf{"a": NaN, "b": 1e999}'), {"a": "NaN", "b": "1e999"}),
        (Says("已发货".encode("gbk"), headers={"Content-Type": "text/plain; charset=gbk"}), "已发货"),
        (Says(b"", 204), ""),
    ]:
        shop.will(says)
        assert send(row).result == {"reply": reply}
    assert "does not have the part" in send(unsaved("track", shop.url, keep="order.state")).problem
    unreadable = send(unsaved("track", shop.url, encrypted_headers="under another key"))
    assert "SECRET_KEY has changed" in unreadable.problem
    assert unreadable.for_the_model()["message"] == "This tool cannot be used at the moment."


def test_a_change_is_not_called_done_when_a_200_says_otherwise(shop):
    row = unsaved("cancel", shop.url, method="POST", keep="data.cancelled")
    for body, verdict, result in [
        ({"data": {"cancelled": "A-1"}, "errors": []}, Verdict.DONE, {"reply": "A-1"}),
        ({"data": {"cancelled": None}}, Verdict.UNCLEAR, {}),
        (b"<h1>Please log in</h1>", Verdict.UNCLEAR, {}),
        ({"errors": ["Shipped"], "margin": 0.4}, Verdict.UNCLEAR, {"reply": {"errors": ["Shipped"]}}),
    ]:
        shop.will(Says(body))
        outcome = send(row)
        assert (outcome.verdict, outcome.result) == (verdict, result)


def schema(**parts):
    return json.dumps({"type": "object", "properties": parts})


def test_what_keeps_a_tool_from_being_saved(shop):
    here = shop.url
    assert list(tool_faults(unsaved("ok", here + "/{customer.id}/{order_id}?why={reason}"))) == []
    assert list(tool_faults(unsaved("ok", here + "/?keyword=a&sort_key=b&page_token={reason}"))) == []
    for field, words, fields in [
        ("url", "without a placeholder", {"url": "https://{order_id}/"}),
        ("url", "without a placeholder", {"url": here + "{order_id}"}),
        ("url", "or a password", {"url": here.replace("//", "//me:pw@")}),
        ("url", "as a secret header", {"url": here + "/?a=1&api_key=x"}),
        ("url", "as a secret header", {"url": here + "/?accessToken=x"}),
        ("url", "Use https", {"url": "http://shop.invalid/"}),
        ("url", "cannot be filled in", {"url": here + "/{{order_id}}"}),
        ("url", "must be a required", {"url": here + "/{reason}"}),
        ("url", "may only be a value", {"url": here + "/?{reason}=1"}),
        ("url", "names the customer", {"url": here + "/?q=user:{customer.id},why:{reason}"}),
        ("url", "names the customer", {"url": here + "/{customer.id}{order_id}/"}),
        ("url", "no argument may have that name", {"url": here + "/?Reason={customer.id}"}),
        ("arguments", "$ref", {"arguments": schema(a={"$ref": here})}),
        ("arguments", "pattern", {"arguments": schema(a={"type": "string", "pattern": "(a+)+$"})}),
        ("arguments", "only letters", {"arguments": schema(**{"customer.id": {}})}),
        ("body", "whole string", {"method": "POST", "body": '{"query": "order({order_id}) {reason}"}'}),
        ("body", "Neither", {"method": "POST", "body": '{"id": "{order_id}"}'}),
        ("headers", "cannot be filled in", {"headers": {"X-User": "{order_id}"}}),
        ("headers", "sets Host itself", {"headers": {"Host": "x"}}),
        ("headers", "among the secret", {"headers": {"X-Api-Key": "x"}}),
        ("keep", "JMESPath", {"keep": "order["}),
        ("effect", "look-up", {"method": "DELETE", "effect": "reads"}),
        ("for_visitors", "no proven", {"url": here + "/{customer.id}", "for_visitors": True}),
    ]:
        faults = list(tool_faults(unsaved("bad", **{"url": here} | fields)))
        assert any(name == field and words in fault for name, fault in faults), (fields, faults)
    assert shop.received == []
