"""E-mail a customer the replies and refund outcomes that they have not seen in the chat."""

from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.runtime.values import Kind
from support.chat.models import ChatSettings
from support.conversations.log import lock_conversation
from support.conversations.mailing import MAIL_DELAY, address_of, is_worth_mailing
from support.conversations.models import Conversation, Event
from support.conversations.text import speaking
from support.core.database import on_database_thread
from support.core.mail import letter, was_sent
from support.desk.models import DeskSettings

RETRY = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=2)


def send_letter(conversation_id: str) -> None:
    if claimed := on_database_thread(_claim, conversation_id).result():
        message, through = claimed
        if was_sent(message):
            on_database_thread(_record, conversation_id, through).result()


@transaction.atomic
def _claim(conversation_id: str) -> tuple[EmailMessage, int] | None:
    conversation, now, desk = lock_conversation(conversation_id), timezone.now(), DeskSettings.current()
    if conversation.mail_due_at is None or conversation.mail_due_at > now:
        return None
    address = (
        address_of(conversation) if desk.emails_customers and not conversation.customer.is_blocked else ""
    )
    unseen = _unseen(conversation) if address else []
    is_ripe = bool(unseen) and unseen[0].at + MAIL_DELAY <= now
    if is_ripe:
        conversation.mail_due_at = now + RETRY
    else:
        conversation.mail_due_at = unseen[0].at + MAIL_DELAY if unseen else None
    conversation.save(update_fields=["mail_due_at"])
    return (_message(conversation, unseen, address, desk), unseen[-1].seq) if is_ripe else None


@transaction.atomic
def _record(conversation_id: str, through: int) -> None:
    conversation = lock_conversation(conversation_id)
    conversation.told_through = max(conversation.told_through, through)
    conversation.mail_due_at = timezone.now() if _unseen(conversation) else None
    conversation.save(update_fields=["told_through", "mail_due_at"])


def _unseen(conversation: Conversation) -> list[Event]:
    later = conversation.events.filter(
        seq__gt=conversation.told_through, at__gt=timezone.now() - GIVE_UP_AFTER
    )
    return [event for event in later.exclude(text="") if is_worth_mailing(event)]


def _message(
    conversation: Conversation, events: list[Event], address: str, desk: DeskSettings
) -> EmailMessage:
    """The link holds no credential, since an e-mail may be forwarded."""
    own_page = f"{settings.PUBLIC_URL}{reverse('chat:page')}?team={conversation.team.slug}"
    link = desk.chat_url or (own_page if settings.PUBLIC_URL else "")
    with speaking(conversation.language):
        if any(event.kind == Kind.OPERATOR for event in events):
            subject = _("%(team)s has replied to you")
        else:
            subject = _("%(team)s has news of your refund")
        subject %= {"team": ChatSettings.current().name_in(conversation.language, conversation.team_id)}
        return letter(address, subject, "missed", events=events, link=link)
