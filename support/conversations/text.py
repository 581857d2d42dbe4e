"""Text on its way into a transcript."""

from contextlib import AbstractContextManager

from django.utils import translation

from agents_app.guardrails.folding import is_blank
from agents_app.guardrails.masking import digits_of, mask, sensitive_numbers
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
    spared: set[str] = set()
    if sensitive_numbers(text):
        customer = Customer.objects.filter(pk=conversation.customer_id)
        for number, tracking in customer.values_list("orders__number", "orders__tracking_number"):
            spared |= {digits_of(number or ""), digits_of(tracking or "")}
    return mask(text, spared)


def speaking(language: str) -> AbstractContextManager[None]:
    """Inside this block, `gettext` words things for a customer who writes this language."""
    return translation.override("zh-hans" if language == "zh" else "en")
