"""Notices for a staff chat that takes `{"text": …}`, as Slack, Mattermost and Rocket.Chat do."""

import html
import re

from django.conf import settings
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext

from agents_app.definitions.rewording import reworded
from support.approvals.handlers import HANDLERS
from support.approvals.models import Approval
from support.conversations.models import Event

from .models import Delivery
from .topics import Topic

MAX_QUOTED = 300
# These chats make a mention or a link of bare text too. A space of no width breaks each such pattern.
_MENTION_OR_LINK = re.compile(r"[@#~\]]|:(?=\S)|\.(?=[^\W\d])|(?<=\d\.\d)(?=\d*\.\d)")


def inert(text: str) -> str:
    """Someone's own words, on one line, which can neither mention nor link."""
    line = " ".join(text.split())
    line = line if len(line) <= MAX_QUOTED else f"{line[:MAX_QUOTED]}…"
    return html.escape(_MENTION_OR_LINK.sub("\\g<0>\u200b", line), quote=False)


def notice_of(delivery: Delivery) -> str:
    with translation.override(delivery.endpoint.language):
        if delivery.event:
            return _escalation(delivery.event)
        if delivery.approval:
            return _approval(delivery.approval, is_new=delivery.topic == Topic.REQUESTED)
        return gettext("This is a test from Switchboard. Its notices will appear here.")


def _escalation(event: Event) -> str:
    head = gettext("%(customer)s is waiting for a person.") % {"customer": event.conversation.customer}
    path = reverse("console:inbox", args=["waiting", event.conversation_id])
    return _notice(head, reworded(event.data["reason"]), path)


def _approval(approval: Approval, *, is_new: bool) -> str:
    title = HANDLERS[approval.kind].describe(approval)
    request = {"request": f"{title}, {approval.amount_text}" if approval.has_amount else title}
    subject = getattr(approval, approval.kind)  # Its refund or its change.
    path = reverse("console:approvals", args=["waiting" if is_new else "done", subject.pk])
    if is_new:
        reasons = " ".join(map(reworded, approval.reasons))
        return _notice(gettext("Needs a decision: %(request)s") % request, reasons, path)
    wording: dict[str, str] = {
        Approval.Status.APPROVED: gettext("Approved by %(name)s: %(request)s"),
        Approval.Status.REJECTED: gettext("Rejected by %(name)s: %(request)s"),
        Approval.Status.EXPIRED: gettext("Expired: %(request)s"),
        Approval.Status.WITHDRAWN: gettext("Withdrawn: %(request)s"),
    }
    return _notice(wording[approval.status] % (request | {"name": approval.decided_by}), "", path)


def _notice(head: str, why: str, path: str) -> str:
    link = settings.PUBLIC_URL and f"<{settings.PUBLIC_URL}{path}|{gettext('Open in the console')}>"
    return "\n".join(filter(None, [inert(head), inert(why), link]))
