"""The seeded mix: what each customer asks for, and what staff and the gateway then do."""

from dataclasses import dataclass
from enum import Enum, auto
from random import Random

from ..deck import deal
from .terms import AUTOMATIC_UP_TO, LARGEST_REQUEST, TWO_APPROVERS_ABOVE


class Route(Enum):
    AUTOMATIC = auto()
    APPROVED = auto()
    APPROVED_TWICE_AT_ONCE = auto()
    LOWERED = auto()
    REJECTED = auto()
    WITHDRAWN = auto()
    LEFT_WAITING = auto()
    TWO_APPROVERS = auto()
    ONE_OF_TWO_APPROVERS = auto()


class Fate(Enum):
    """The states that a payout goes through at the gateway."""

    PAID = ("paid",)
    DECLINED = ("failed",)
    PENDING_THEN_PAID = ("pending", "paid")
    PENDING_THEN_FAILED = ("pending", "failed")
    FAILS_LATE = ("paid", "failed")


class Webhooks(Enum):
    ONCE = "once"
    TWICE = "twice"
    OUT_OF_ORDER = "out of order"
    NEVER = "never"


UNPAID = (Route.REJECTED, Route.WITHDRAWN, Route.LEFT_WAITING, Route.ONE_OF_TWO_APPROVERS)
_ROUTES = dict.fromkeys(Route, 1) | {
    Route.AUTOMATIC: 8,
    Route.APPROVED: 2,
    Route.APPROVED_TWICE_AT_ONCE: 2,
    Route.LOWERED: 2,
    Route.TWO_APPROVERS: 2,
}
# A webhook prompts a look-up, so many payouts get none: only the sweeper can then save one that is in doubt.
_PAYOUTS = {
    (Fate.PAID, Webhooks.ONCE): 4,
    (Fate.PAID, Webhooks.TWICE): 2,
    (Fate.PAID, Webhooks.NEVER): 6,
    (Fate.DECLINED, Webhooks.NEVER): 1,
    (Fate.PENDING_THEN_PAID, Webhooks.OUT_OF_ORDER): 1,
    (Fate.PENDING_THEN_PAID, Webhooks.NEVER): 1,
    (Fate.PENDING_THEN_FAILED, Webhooks.TWICE): 1,
    (Fate.PENDING_THEN_FAILED, Webhooks.NEVER): 1,
    (Fate.FAILS_LATE, Webhooks.ONCE): 1,
    (Fate.FAILS_LATE, Webhooks.OUT_OF_ORDER): 1,
    (Fate.FAILS_LATE, Webhooks.NEVER): 1,
}


@dataclass(frozen=True)
class Case:
    """One customer, with one order."""

    order: str
    route: Route
    amount: int
    fate: Fate
    webhooks: Webhooks
    arrives_after: float
    changes_after: float
    """Seconds until the gateway moves the payout to its second state, if it has one."""

    @property
    def payment_ref(self) -> str:
        return f"pi_{self.order}"


def make_plan(count: int, seed: int) -> list[Case]:
    random, cases = Random(f"{seed} cases"), []
    routes, payouts = deal(_ROUTES, f"{seed} routes"), deal(_PAYOUTS, f"{seed} payouts")
    for number in range(1, count + 1):
        route = next(routes)
        # A payout that should never come is simply paid, for the audit to find.
        fate, webhooks = (Fate.PAID, Webhooks.ONCE) if route in UNPAID else next(payouts)
        amount, delays = random.randint(*_amounts(route)), (random.uniform(0, 2), random.uniform(0.5, 5))
        cases.append(Case(f"ORD{number}", route, amount, fate, webhooks, *delays))
    return cases


def _amounts(route: Route) -> tuple[int, int]:
    if route is Route.AUTOMATIC:
        return 1, AUTOMATIC_UP_TO
    if route in (Route.TWO_APPROVERS, Route.ONE_OF_TWO_APPROVERS):
        return TWO_APPROVERS_ABOVE + 1, LARGEST_REQUEST
    return AUTOMATIC_UP_TO + 1, TWO_APPROVERS_ABOVE
