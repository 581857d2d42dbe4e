"""Replay Chat Completions streams over HTTP: ours in `streams`, and any folder given with --recordings."""

import json
import random
from itertools import pairwise
from pathlib import Path

import pytest

from agents_app.runtime.values import Kind
from tests.helpers.engine import endpoint, run
from tests.helpers.provider import answer


def pytest_generate_tests(metafunc):
    folders = [Path(__file__).with_name("streams"), *metafunc.config.getoption("recordings")]
    cases = [
        pytest.param((folder / name).read_bytes(), expected, id=name)
        for folder in folders
        for name, expected in json.loads((folder / "expected.json").read_text()).items()
    ]
    metafunc.parametrize(("body", "expected"), cases)


def scattered(body):
    """Cut at random, and inside every multi-byte character."""
    inside = [index for index, byte in enumerate(body) if byte & 0xC0 == 0x80]
    cuts = sorted({0, *random.Random(1).sample(range(len(body)), 40), *inside, len(body)})
    for start, end in pairwise(cuts):
        yield body[start:end]


@pytest.mark.parametrize("split", [lambda body: [body], scattered], ids=["whole", "scattered"])
def test_a_stream_is_understood(model, body, expected, split):
    model.will(answer(raw=split(body)), "Next answer.")
    result = run(endpoint(model))
    first = result.model_calls[0]
    if expected["outcome"] == "error":
        assert not first.ok
        assert expected["error"]["message"] in first.error
        assert (result.replies, result.on_screen, result.of(Kind.TOOL)) == (
            ["Next answer."],
            "Next answer.",
            [],
        )
        return
    usage = expected["usage"]
    assert (first.input_tokens, first.output_tokens) == (usage["prompt_tokens"], usage["completion_tokens"])
    reply = expected["text"] or "Next answer."
    assert result.replies == [result.streamed] == [reply]
    # The team has none of these tools, so the calls come back whole in the next request.
    sent_back = [each for message in model.requests[-1]["messages"] for each in message.get("tool_calls", [])]
    calls = [
        (each["id"], each["function"]["name"], json.loads(each["function"]["arguments"]))
        for each in sent_back
    ]
    assert calls == [(each["id"], each["name"], each["arguments"]) for each in expected["tool_calls"]]
