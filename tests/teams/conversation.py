import asyncio
from dataclasses import replace
from decimal import Decimal
from unittest.mock import patch

from agents_app.guardrails.language import detect_language
from agents_app.runtime.context import advance
from agents_app.runtime.rehearsal import model
from agents_app.runtime.turn import run_turn
from agents_app.runtime.values import REHEARSAL, Context, Delta, Entry, Kind, Outcome, Step, Transcript
from agents_app.spec.yaml_form import read_team
from tests.helpers.engine import endpoint

SHOP = read_team("shop")


class Desk:
    """One conversation on the real engine, with two orders kept in memory.

    The rehearsal model answers, unless a scripted provider is given.
    """

    def __init__(self, team=SHOP, provider=None, context=(), **handlers):
        self.team, self.owner = team, team.entry
        self.handlers = {"get_order": self._get_order, "request_refund": self._request_refund}
        self.handlers["get_refunds"] = self._get_refunds
        self.handlers |= {"search_help": self._search_help, "open_ticket": self._open_ticket, **handlers}
        self.balances = {"ORD-8821": Decimal("899.00"), "ORD-8822": Decimal("1299.00")}
        self.entries, self.refunds, self.context = [], [], dict(context)
        self.endpoint, self.language = endpoint(provider) if provider else REHEARSAL, "en"
        self.articles, self.tickets = [], []

    def say(self, *messages):
        """Run a turn and return its reply."""
        answered = len(self.entries)
        for message in messages:
            self.add(Entry(Kind.CUSTOMER, message))
            self.language = detect_language(message) or self.language
        self.route, self.deltas, self.reply, self.steps = [], [], "", []
        with patch.object(model, "PAUSE_SECONDS", 0):
            asyncio.run(self._turn(Transcript(tuple(self.entries), answered, answered)))
        return self.reply

    @property
    def model_calls(self):
        return [step.agent for step in self.steps if step.kind == "model"]

    def add(self, entry):
        self.entries.append(replace(entry, seq=len(self.entries) + 1))

    async def _turn(self, transcript):
        context = Context({"": self.endpoint}, self.language, self.context)
        async for output in run_turn(self.team, self.owner, transcript, context, self.handlers):
            if isinstance(output, Delta):
                self.deltas.append(output.text)
            elif isinstance(output, Step):
                self.steps.append(output)
            elif isinstance(output, Outcome):
                self.escalation = output.escalation
                assert not (self.escalation and self.escalation.is_failure), self.escalation
            elif isinstance(output, Entry):
                self.add(output)
                self.owner, self.context = advance(self.owner, self.context, [output])
                if output.kind == Kind.HANDOFF:
                    self.route.append(self.owner)
                elif output.kind == Kind.AGENT:
                    self.reply = output.text

    async def _search_help(self, arguments):
        return {"articles": self.articles}

    async def _open_ticket(self, arguments):
        self.tickets.append(arguments)
        return {"ticket": len(self.tickets), "status": "open"}

    async def _get_refunds(self, arguments):
        paid = {"currency": "CNY", "status": "paid"}
        return {
            "refunds": [
                paid | {"order_id": number, "amount": f"{amount:.2f}"} for number, amount in self.refunds
            ]
        }

    async def _get_order(self, arguments):
        if arguments.order_id not in self.balances:
            return {"error": "order_not_found", "message": "No such order."}
        return {
            "order_id": arguments.order_id,
            "status": "shipped",
            "currency": "CNY",
            "refundable": str(self.balances[arguments.order_id]),
            "tracking_number": "SF100200",
            "refunds": [
                {"amount": f"{amount:.2f}", "status": "paid"}
                for order_id, amount in self.refunds
                if order_id == arguments.order_id
            ],
        }

    async def _request_refund(self, arguments):
        order_id, amount = arguments.order_id, Decimal(str(arguments.amount))
        if order_id not in self.balances:
            return {"error": "order_not_found", "message": "No such order."}
        if amount > self.balances[order_id]:
            return {"error": "over_balance", "message": "That is too much."}
        self.balances[order_id] -= amount
        self.refunds.append((order_id, float(amount)))
        status = "flagged" if amount > 500 else "approved"
        return {"order_id": order_id, "amount": f"{amount:.2f}", "currency": "CNY", "status": status}
