"""The refund workload from end to end: set up, visit, drain and audit."""

import secrets
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, suppress

from ..caller import Caller
from ..cluster import Cluster
from ..crowd import all_at_once
from ..injector import Strike
from ..report import show_progress
from ..tally import Tally
from ..waiting import GaveUp, tries
from .aftermath import Aftermath
from .ambush import HOSTS, Ambush
from .audit import audit, findings, lost, outcome
from .evidence import Evidence
from .gateway import GATEWAYS, TIMEOUT
from .gathering import gather
from .model import RefundingModel
from .plan import make_plan
from .staff import Staff
from .terms import ORDER_TOTAL, dollars
from .visit import Visit

_COMPARISON = "SELECT problem FROM refunds_reconciliation WHERE NOT is_running AND due_at > now()"


class Refunds:
    def __init__(self, stack: ExitStack, tally: Tally, count: int, seed: int, gateway: str) -> None:
        self._cases, self._model = make_plan(count, seed), RefundingModel()
        stack.callback(self._model.stop)
        self._gateway = GATEWAYS[gateway](self._cases, tally, seed)
        stack.callback(self._gateway.stop)
        self.cluster = Cluster(stack, self._model.url)
        self.cluster.install.environment |= self._gateway.environment | {"GATEWAY_TIMEOUT": str(TIMEOUT)}
        self._aftermath = Aftermath(self._gateway, self.cluster.install.url, gateway, tally)
        self._gateway.on_booking = self._aftermath.follow

    def open(self, *, is_control: bool) -> None:
        install, gateway, password = self.cluster.install, self._gateway, secrets.token_hex()
        api = Caller(install.url, key=install.set_up_shop(self._orders()).key)
        set_up = [sys.executable, "-m", f"{__package__}.set_up", password]
        subprocess.run(set_up, env=install.environment, check=True)
        program = {"program": (sys.executable, "-m", f"{__package__}.blind_worker")} if is_control else {}
        urls = [gateway.url.replace("127.0.0.1", host) for host in HOSTS]
        self.cluster.start([program | {gateway.url_variable: url} for url in urls])
        self._staff = Staff(install.url, api, password)
        self._visits = [Visit(case, api, self._staff) for case in self._cases]
        self._compare()  # The daily one is due now. Killed midway, it would block the last for minutes.
        gateway.is_calm = False

    def visits(self) -> list[Visit]:
        return self._visits

    def aimed_strikes(self) -> dict[str, Strike]:
        ambush = Ambush(self.cluster.workers)
        self._gateway.before_answer = ambush.spring
        return {"worker killed between the payout and its answer": ambush.strike}

    def drain_and_audit(self) -> dict[str, list[str]]:
        self._gateway.is_calm = True
        show_progress("Draining")
        # A comparison mends what it finds, so it must not get the chance to hide a lost webhook.
        if self._drain():
            self._aftermath.fail_silently()
            self._compare()
            self._drain()
        show_progress("Auditing")
        all_at_once(visit.come_back for visit in self._visits)
        return audit(self._evidence()) | {
            "webhooks refused": self._aftermath.refusals,
            "differences in the product's own comparison": self._compare(),
        }

    def outcomes(self) -> dict[str, int]:
        orders = self._evidence()
        return dict(Counter(map(outcome, orders)).most_common()) | {
            "of all these, turns cut short three times": sum(
                each.transcript.was_cut_short for each in orders
            ),
            "of all these, requested again by the model": len(self._model.asked_again),
        }

    def timings(self) -> dict[str, list[float]]:
        waits = [visit.seconds_to_answer for visit in self._visits if visit.seconds_to_answer is not None]
        return {"from a stored message to its refund or escalation": waits}

    def _orders(self) -> str:
        return "order_id,customer_id,email,status,total,currency,placed_at,payment_ref\n" + "".join(
            f"{case.order},{case.order},,delivered,{dollars(ORDER_TOTAL)},USD,2026-01-05,{case.payment_ref}\n"
            for case in self._cases
        )

    def _evidence(self) -> list[Evidence]:
        return gather({visit.case: visit.request for visit in self._visits}, self.cluster, self._gateway)

    def _drain(self) -> bool:
        with suppress(GaveUp):
            for _ in tries("the ledger to settle", pause=0.5):
                if self._aftermath.is_over and not findings(lost, self._evidence()):
                    return True
        return False

    def _compare(self) -> list[str]:
        """Press "Compare now", and return the differences that it finds."""
        for _ in tries("a comparison with the gateway"):
            self._staff.press_compare_now()
            for _ in tries("the comparison to end"):
                if rows := self.cluster.query(_COMPARISON):
                    break
            ((problem,),) = rows
            if not problem:  # On a busy machine, even a calm gateway can time out.
                break
        return [
            f"{refund}: {text}"
            for refund, text in self.cluster.query("SELECT refund_id, text FROM refunds_difference")
        ]
