"""What HTTP tools and plug-in tools have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from uuid import UUID

from django.utils.translation import gettext_noop

from agents_app.guardrails.masking import identifiers_in, mask_data
from agents_app.runtime.tools import BEFORE_IT_RUNS, ToolSpec
from support.conversations.models import Customer
from support.core.errors import Refused

from .templates import as_string

MAX_ARGUMENT_CHARACTERS = 16_000
GET_CHANGES = "get_changes"
SWITCHED_OFF = gettext_noop("The tool is switched off.")
TOO_SLOW = gettext_noop("No whole answer came within %(seconds)s seconds.")
_UNAVAILABLE = gettext_noop("This tool cannot be used at the moment.")

Request = dict[str, Any]
"""A call as plain data, with no secret: what is stored, shown to an approver, and then sent."""


@dataclass(frozen=True)
class Caller:
    """Who a call is for. It comes from the conversation, never from the model."""

    customer_id: str = ""
    """The shop's own ID for the customer. Blank unless the shop has vouched for them."""
    email: str = ""
    """The shop's address for that customer, never one that a visitor typed."""
    conversation_id: str = ""
    """Blank in the playground and in a trial."""


def caller_for(customer_id: int | None, conversation_id: UUID | None) -> Caller:
    known = Customer.objects.filter(pk=customer_id or 0, external_id__isnull=False)
    external_id, email = known.values_list("external_id", "email").first() or ("", "")
    return Caller(external_id or "", email, str(conversation_id or ""))


class Verdict(Enum):
    DONE = auto()
    REFUSED = auto()
    """The shop said no, and did nothing."""
    NOT_REACHED = auto()
    """Nothing was done, and a later attempt may work."""
    NOT_ADMITTED = auto()
    """Nothing was done, and nothing will be until the tool is mended."""
    UNCLEAR = auto()


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    problem: str = ""
    """For staff. It holds no secret, and nothing that the shop wrote."""
    result: dict[str, Any] = field(default_factory=dict)
    """For the model. It is within the size limit, and not yet masked."""
    is_internal: bool = False
    """The problem is about this install, so the model, which may repeat it to a customer, is not told it."""

    def for_the_model(self) -> dict[str, Any]:
        if self.verdict is Verdict.DONE and not self.problem:
            return self.result
        code = "refused" if self.verdict is Verdict.REFUSED else "unavailable"
        return {"error": code, "message": _UNAVAILABLE if self.is_internal else self.problem, **self.result}


@dataclass(frozen=True, kw_only=True)
class Connector(ToolSpec, ABC):
    title: str
    title_zh: str
    needs_approval: bool
    for_visitors: bool
    is_idempotent: bool
    timeout: float
    sample: str
    is_enabled: bool = True

    def prepare(self, arguments: dict[str, Any], caller: Caller) -> Request:
        if not self.is_enabled:
            raise Refused(SWITCHED_OFF, code="unavailable")
        if not (caller.customer_id or self.for_visitors):
            message = gettext_noop("This is only for customers who are signed in at the shop.")
            raise Refused(message, code="sign_in_needed")
        if len(as_string(arguments)) > MAX_ARGUMENT_CHARACTERS:
            raise too_long()
        return self.request_for(arguments, caller)

    def masked(self, result: dict[str, Any]) -> dict[str, Any]:
        """Outside a turn, which would do this itself."""
        return dict(mask_data(result, identifiers_in(result, self.identifiers)))

    @abstractmethod
    def request_for(self, arguments: dict[str, Any], caller: Caller) -> Request: ...

    @abstractmethod
    def can_send(self, request: Request) -> bool:
        """Whether a request that was prepared earlier still goes where this tool does."""

    @abstractmethod
    async def send(self, request: Request, key: UUID | None = None) -> Outcome:
        """One attempt, within the timeout. A change has a key."""

    @abstractmethod
    def example(self) -> Outcome:
        """As if `sample` had been the reply."""


def too_long() -> Refused:
    return Refused(gettext_noop("The arguments are too long."), code="invalid_arguments")


def usual_terms(name: str, title: str, *, changes_something: bool) -> dict[str, Any]:
    """A change has no result within its turn. Rules read its reply when the agent asks `get_changes`."""
    # Strict schemas would make every argument a required one.
    terms = {"name": name, "title": title or name.replace("_", " ").capitalize(), "is_strict": False}
    return terms | ({"checked_at": BEFORE_IT_RUNS, "comes_with": (GET_CHANGES,)} if changes_something else {})
