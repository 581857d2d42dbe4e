import io
import json
import logging

import pytest
from django.test import RequestFactory
from django.urls import resolve

from support.ops.logs import JsonLines, TextLines
from support.turns import runner
from support.turns.models import Turn
from support.turns.tools import LiveTools
from tests.helpers.desk import settle
from tests.helpers.provider import call, hand_off


@pytest.fixture
def log(caplog):
    caplog.set_level(logging.INFO, "support")
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(JsonLines())
    logging.root.addHandler(handler)
    yield handler
    logging.root.removeHandler(handler)


def test_what_a_turn_or_its_task_logs_has_their_ids_and_none_of_the_customers_words(
    desk, model, log, monkeypatch
):
    def fail(*arguments, **_):
        raise ValueError("-".join(["private", "words"]))

    monkeypatch.setattr(LiveTools, "get_order", fail)
    model.will(hand_off("orders"), call("get_order", order_id="private"), "Sorry.")
    chat = desk.chat()
    chat.ask("Something private")
    monkeypatch.setattr(runner, "claim_turn", fail)
    chat.post("More")
    settle()

    tool, ended, task, *_ = map(json.loads, log.stream.getvalue().splitlines())
    ids = {"conversation_id": str(chat.id), "turn_id": Turn.objects.get().key.hex}
    assert (ids | {"level": "error", "message": "The tool get_order failed"}).items() <= tool.items()
    assert (ids | {"level": "info", "outcome": "answered", "input_tokens": 300}).items() <= ended.items()
    assert {"conversation_id": str(chat.id), "task": "turns.tasks.take_turn"}.items() <= task.items()
    for line in (tool, task):
        assert ", in fail\n" in line["traceback"]
        assert line["traceback"].endswith("\nValueError")
    assert "private-words" not in log.stream.getvalue()


@pytest.mark.parametrize("formatter", [JsonLines(), TextLines()])
def test_credentials_are_withheld_whoever_logs_them(log, formatter):
    log.setFormatter(formatter)
    logger, request = logging.getLogger("library"), RequestFactory().get("/console/inbox/hunter2/")
    request.resolver_match = resolve(request.path)
    logger.warning("Lost %s and %s", "redis://:hunter2@cache:6379", "/ws/chat?token=hunter2&after=3")
    logger.warning("Sent Bearer hunter2 for sb_%s: %r", "hunter2" * 3, KeyError("hunter2"))
    logger.warning("Failed: %s", request.path, extra={"request": request})
    logger.warning("Down: %s", ConnectionRefusedError("Connection refused\nDETAIL: hunter2"))
    written = log.stream.getvalue()
    assert "hunter2" not in written
    for kept in ("@cache:6379", "&after=3", ": KeyError", "/console/inbox/<", "Connection refused"):
        assert kept in written
