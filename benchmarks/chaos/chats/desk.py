"""An install with its provider and its customers, from setting up to the audit."""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from itertools import count
from uuid import UUID

from ..caller import Caller
from ..cluster import Cluster, Options
from ..crowd import all_at_once
from ..report import show_progress
from ..tally import Tally
from ..waiting import GaveUp, tries
from .audit import CUT_SHORT, Evidence, Line, audit
from .customer import Customer
from .model import TIMEOUT, TroubledModel
from .words import tags_in

_LINES = """
    SELECT CAST(conversation_id AS text), seq, kind, text, CAST(data AS text)
    FROM conversations_event ORDER BY conversation_id, seq
"""


class Desk:
    def __init__(self, stack: ExitStack, tally: Tally, seed: int, *, production: bool = True) -> None:
        show_progress("Setting up")
        self.model = TroubledModel(tally, seed)
        stack.callback(self.model.stop)
        self.cluster = Cluster(stack, self.model.url, production=production)
        self.customers: dict[int, Customer] = {}
        self._seed, self._numbers = seed, count(1)

    def open(self, options: Options | None = None) -> None:
        """Two web processes and two workers, or an embedded install's one process."""
        cluster, options = self.cluster, dict(options or {})
        key = cluster.install.set_up_shop().key
        if cluster.postgres:
            workers = [options | {"OPENAI_MODEL": f"worker-{number}"} for number in (1, 2)]
            cluster.start(workers, [options, options])
        else:
            cluster.start([], [options])
        self._api = Caller(*cluster.urls, key=key)

    def begin_failing(self) -> None:
        assert self.cluster.query(f"UPDATE definitions_provider SET timeout = {TIMEOUT} RETURNING id")
        self.model.begin_failing()

    def new_customer(self, mishaps: Tally | None = None) -> Customer:
        customer = Customer(next(self._numbers), self._api, self._seed, mishaps)
        self.customers[customer.number] = customer
        return customer

    @property
    def acknowledged(self) -> int:
        return sum(len(customer.acknowledged) for customer in list(self.customers.values()))

    def drain_and_audit(self) -> dict[str, list[str]]:
        self.model.is_calm = True
        show_progress("Draining")
        with suppress(GaveUp):  # The audit names what is left.
            for _ in tries("the last turns"):
                if not self.cluster.query("SELECT 1 FROM conversations_conversation WHERE turn_due"):
                    break
        show_progress("Auditing")
        all_at_once(customer.chat.catch_up for customer in self.customers.values())
        self._evidence = self._gather()
        return audit(self._evidence) | self.cluster.problems()

    def outcomes(self) -> dict[str, int]:
        lines = [line for chat in self._evidence for line in chat.lines]
        replies = [len(tags_in(line.text)) for line in lines if line.kind == "agent"]
        escalations = Counter(line.reason == CUT_SHORT for line in lines if line.kind == "escalation")
        return {
            "conversations": len(self.customers),
            "messages acknowledged": self.acknowledged,
            "messages answered": sum(replies),
            "replies": len(replies),
            "replies to several messages": sum(count > 1 for count in replies),
            "escalations, as the provider failed": escalations[False],
            "escalations, as a turn was cut short three times": escalations[True],
            "lines shown on sockets": sum(len(chat.shown) for chat in self._evidence),
        }

    def timings(self) -> dict[str, list[float]]:
        waits = [wait for customer in self.customers.values() for wait in customer.waits]
        return {"from a stored message to its answer or escalation": waits}

    def _gather(self) -> list[Evidence]:
        lines = defaultdict(list)
        for conversation, seq, kind, text, data in self.cluster.query(_LINES):
            lines[UUID(conversation)].append(Line(seq, kind, text, json.loads(data).get("reason", "")))
        failed = {tag for call in self.model.calls if call.fault for tag in call.tags}
        return [
            Evidence(
                f"customer {customer.number}",
                customer.acknowledged,
                lines[UUID(customer.chat.id)],
                [(frame["seq"], frame.get("text", "")) for frame in customer.chat.frames if "seq" in frame],
                failed,
                customer.gave_up,
            )
            for customer in self.customers.values()
        ]
