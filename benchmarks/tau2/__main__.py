"""Replay tau2-bench's recorded retail conversations through a team whose HTTP tools call a loopback shop.

python -m benchmarks.tau2 FOLDER [--production]

FOLDER holds db.json and transcripts.jsonl. The model is a script of what the recorded one did. Exits 1 if
anything differs from the recording.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks.stack import install_on
from tests.helpers.clients import Api, Chat
from tests.helpers.provider import Call, FakeProvider, answer

from .recordings import RecordedCall, Recording, Turn, read_recordings
from .shop import CUSTOMER, ROUTES, RecordedShop, call_in, is_change


class Replay:
    def __init__(self, api: Api, model: FakeProvider, shop: RecordedShop) -> None:
        self.api, self.model, self.shop = api, model, shop
        self.same: Counter[str] = Counter()
        self.differences: list[str] = []

    def check(self, what: str, got: Any, recorded: Any) -> None:
        if got == recorded:
            self.same[what] += 1
        else:
            self.differences.append(f"Task {self.recording.task}, {what}: {got!r} instead of {recorded!r}")

    def play(self, recording: Recording) -> None:
        self.recording, chat = recording, self.api.open_chat(recording.customer)
        for turn in recording.turns:
            self._turn(chat, turn)
        chat.close()
        self.same["conversations"] += 1

    def _turn(self, chat: Chat, turn: Turn) -> None:
        self.shop.expected, self.shop.received = turn.calls, []
        self.model.requests.clear()
        self.model.will(*(answer(*map(_as_the_model_calls, calls)) for calls in turn.rounds), turn.reply)
        self.check("replies shown as recorded", chat.ask(turn.message), [turn.reply.strip()])
        self.check("messages stored as recorded", chat.said_by("customer")[-1], turn.message.strip())
        for number, calls in enumerate(turn.rounds, 1):
            given = self.model.said_by("tool", number)[-len(calls) :]
            for call, result in zip(calls, map(json.loads, given), strict=True):
                if is_change(call.name):
                    self.check("changes that the model was told wait", result.get("change"), "waiting")
                else:
                    self.check("results given to the model as recorded", result.get("reply"), call.data)
        self._check_arrivals([call for call in turn.calls if not is_change(call.name)])
        changes = [call for call in turn.calls if is_change(call.name)]
        waiting = self.api.get(f"/approvals?status=waiting&conversation={chat.id}")[1]["results"]
        self.check(
            "turns with the right approvals waiting",
            [row["change"]["tool"] for row in waiting],
            [call.name for call in changes],
        )
        for approval, call in zip(waiting, changes, strict=False):
            self._approve(chat, approval["id"], call)

    def _approve(self, chat: Chat, approval_id: int, call: RecordedCall) -> None:
        self.check("changes unsent until approved", self.shop.received, [])
        self.api.post(f"/approvals/{approval_id}/approve", {})
        chat.until("message", change_status="approved")
        told = chat.until("message", role="system")
        self.check("changes that the customer was told are done", told["change_status"], "done")
        keys = [request.headers["Idempotency-Key"] for request in self.shop.received]
        self.check("changes sent once, under their key", keys, [told["change"]])
        stored = self.api.get(f"/approvals/{approval_id}")[1]["change"]["result"]
        self.check("replies to changes stored as recorded", stored.get("reply"), call.data)
        self._check_arrivals([call])

    def _check_arrivals(self, calls: list[RecordedCall]) -> None:
        came = [(call_in(each), each.headers["Switchboard-Customer"]) for each in self.shop.received]
        recorded = [((call.name, call.arguments), self.recording.customer) for call in calls]
        for pair in zip_longest(came, recorded):
            self.check("calls that arrived as recorded", *pair)
        self.shop.received = []


def _as_the_model_calls(call: RecordedCall) -> Call:
    return Call(call.name, {name: value for name, value in call.arguments.items() if name != CUSTOMER})


def _start(stack: ExitStack, *, production: bool) -> Replay:
    model, shop = FakeProvider(), RecordedShop()
    stack.callback(model.stop)
    stack.callback(shop.stop)
    install, _ = install_on(stack, model.url, production=production)
    subprocess.run(
        [sys.executable, "-m", f"{__package__}.set_up", shop.url], env=install.environment, check=True
    )
    agent = {"slug": "retail", "name": "Retail", "instructions": "Help the customer.", "tools": list(ROUTES)}
    team = {"slug": "retail", "name": "Retail", "entry": "retail", "agents": [agent]}
    (install.folder / "team.yaml").write_text(json.dumps(team))
    install.run("team", "import", "team.yaml", "--publish")
    key = install.run("apikey", "create", "replay", "--role=shop", "--role=approver").stdout.strip()
    install.serve()
    if production:
        install.start("worker", ready="is running")
    return Replay(Api(install.url, key), model, shop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--production", action="store_true", help="on PostgreSQL and Redis, with a worker")
    options = parser.parse_args()
    try:
        recordings = read_recordings(options.folder)
    except OSError as error:
        sys.exit(f"The recordings cannot be read: {error}")
    with ExitStack() as stack:
        replay = _start(stack, production=options.production)
        for recording in recordings:
            replay.play(recording)
    print(*(f"{count:5} {what}" for what, count in replay.same.items()), sep="\n")
    print(*replay.differences, f"{len(replay.differences):5} differences", sep="\n")
    sys.exit(1 if replay.differences or not recordings else 0)


if __name__ == "__main__":
    main()
