"""Text on its way into a transcript."""

from contextlib import AbstractContextManager

from django.utils import translation

from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.masking import digits_of, mask, sensitive_numbers
from agents_app.runtime.arrival import masked_on_arrival
from agents_app.runtime.values import Entry
from agents_app.spec.team import TeamSpec
from support.core.errors import Refused

from .models import Conversation, Customer

MAX_MESSAGE_CHARACTERS = 4000


def check_message(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        message = translation.gettext("A message may have at most %(limit)s characters.")
        raise Refused(message % {"limit": MAX_MESSAGE_CHARACTERS}, code="too_long")
    if is_blank(text):
        raise Refused(translation.gettext("Write a message first."), code="empty")


def masked(conversation: Conversation, text: str) -> str:
    """Hide card and ID numbers, but not the customer's own order and tracking numbers."""
    text = text.replace("\r\n", "\n").strip()
    return mask(text, _own_numbers(conversation) if sensitive_numbers(text) else ())


def incoming(conversation: Conversation, spec: TeamSpec, text: str) -> list[Entry]:
    """A customer's message as it is stored, then a line for each of the team's rules that masked it."""
    text = masked(conversation, text)
    return masked_on_arrival(spec, text, conversation.last_seq + 1, spared_by_rules(conversation, spec))


def spared_by_rules(conversation: Conversation, spec: TeamSpec) -> set[str]:
    return _own_numbers(conversation) if "personal_data" in spec.rule_kinds else set()


def _own_numbers(conversation: Conversation) -> set[str]:
    customer = Customer.objects.filter(pk=conversation.customer_id)
    orders = customer.values_list("orders__number", "orders__tracking_number")
    return {digits_of(number) for numbers in orders for number in numbers if number}


def speaking(language: str) -> AbstractContextManager[None]:
    """Inside this block, `gettext` words things for a customer who writes this language."""
    return translation.override("zh-hans" if language == "zh" else "en")
