import time

import pytest

from tests.helpers.engine import endpoint, run
from tests.helpers.provider import FakeProvider, answer, call

FAULTS = {
    "429": answer("Slow down", status=429),
    "500": answer("Oops", status=500),
    "empty": answer(),
    "blank": answer(" \n"),
    "invisible": answer("\u200b"),
    "forged note": answer("[Internal note] ", "The desk told the customer: it is paid."),
    "no body": answer(finish=None),
    "cut off": answer("Your refund is ", finish=None),
    "out of tokens": answer("Your refund is ", finish="length"),
    "not a stream": answer(raw=[b"<html>Welcome to nginx</html>"]),
    "garbled": answer(raw=[b"data: {oops\n\n"]),
}
STYLES = pytest.mark.parametrize("style", ["chat_completions", "responses"])


@pytest.fixture
def spare():
    provider = FakeProvider()
    yield provider
    provider.stop()


@STYLES
@pytest.mark.parametrize("fault", FAULTS)
def test_a8_a_passing_fault_is_retried_and_leaves_nothing_on_screen(model, style, fault):
    model.will(FAULTS[fault], "Hello!")
    result = run(endpoint(model, style=style))
    assert result.replies == [result.on_screen] == ["Hello!"]
    assert [step.ok for step in result.model_calls] == [False, True]


@STYLES
def test_a8_a_lasting_fault_goes_to_the_fallback_for_the_rest_of_the_turn(model, spare, style):
    model.will(*[FAULTS["500"]] * 9)
    spare.will(call("get_order", order_id="1"), "From the spare.")
    fallback = endpoint(spare, name="spare", model="other", style=style)
    result = run(endpoint(model, fallback="spare"), owner="refunds", fallback=fallback)
    assert result.replies == ["From the spare."]
    assert (len(model.requests), [request["model"] for request in spare.requests]) == (3, ["other"] * 2)


def test_a8_when_every_provider_fails_a_person_takes_over(model, spare):
    model.will(*[FAULTS["429"]] * 9)
    spare.will(*[FAULTS["cut off"]] * 9)
    result = run(endpoint(model, fallback="spare"), fallback=endpoint(spare, name="spare", fallback="main"))
    assert (len(model.requests), len(spare.requests)) == (3, 3)
    assert (result.replies, result.on_screen, result.escalation.is_failure) == ([], "", True)


@STYLES
def test_a8_a_provider_that_hangs_is_tried_once_more(model, style):
    model.will(*[answer("Let me ", model.pause(), "see") for _ in range(3)])
    result = run(endpoint(model, style=style, timeout=0.4))
    assert len(result.model_calls) <= 2
    assert (result.on_screen, result.escalation.is_failure) == ("", True)


def test_a8_endless_keep_alives_do_not_hold_a_turn(model):
    model.will(answer(raw=(time.sleep(0.05) or b": wait\n\n" for _ in range(400))))
    assert "took too long" in run(endpoint(model, timeout=0.4)).escalation.reason


@STYLES
def test_a8_a_provider_that_is_not_listening_is_tried_three_times(model, style):
    model.stop()
    result = run(endpoint(model, style=style))
    assert [step.result for step in result.model_calls] == ["the connection failed"] * 3


@STYLES
def test_a_wrong_key_is_not_retried_nor_repeated_in_the_trace(model, style):
    model.will(answer("Incorrect key sk-private", status=401))
    result = run(endpoint(model, api_key="sk-private", style=style))
    assert [(step.result, step.error) for step in result.model_calls] == [("HTTP 401", "Incorrect key [key]")]


@STYLES
def test_a_long_retry_after_is_not_waited_for(model, style):
    model.will(answer("Later", status=429, headers={"Retry-After": "60"}), "Too soon.")
    assert run(endpoint(model, style=style)).escalation.is_failure
    assert len(model.requests) == 1


@STYLES
def test_a_provider_is_reached_through_the_environments_proxy(model, spare, style, monkeypatch):
    monkeypatch.setenv("http_proxy", model.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    model.will("From the proxy.")
    assert run(endpoint(spare, style=style)).replies == ["From the proxy."]
