"""The sentences that the chat's script puts on the page. It fills in what is in braces."""

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from support.conversations.text import MAX_MESSAGE_CHARACTERS
from support.photos.actions import too_many_in_a_message
from support.photos.cleaning import too_large


def script_words() -> dict[str, str]:
    return {
        "status.agent": _("AI agents are answering"),
        "status.paused": _("A person will answer"),
        "status.queue": _("Waiting for a person"),
        "status.operator": _("You are talking to a person"),
        "status.resolved": pgettext("the customer's chat", "Chat ended"),
        "status.offline": _("Reconnecting…"),
        "status.closed": _("Not connected"),
        "gone": _("This chat has ended. Reload the page to start a new one."),
        "signedOut": _(
            "We could not confirm who you are. Open the chat again from the shop, or reload to go on as a "
            "guest."
        ),
        "expired": _("We could not confirm who you are. Reload the page, or sign in again."),
        "abandoned": _(
            "This is a new chat, since you signed in or out. If you still need a person, please ask again."
        ),
        "ai": _("AI"),
        "person": pgettext("who wrote a message", "Person"),
        "team": _("Our team"),
        "you": _("You"),
        "handoff": _("{from} handed you to {to}"),
        "typing": _("{name} is typing…"),
        "redacted": _("This message was removed."),
        "tooLong": _("A message may have at most %(limit)s characters.") % {"limit": MAX_MESSAGE_CHARACTERS},
        "sending": _("Sending…"),
        "notSentYet": _("Not sent yet."),
        "retry": _("Try again"),
        "discard": pgettext("a message that was not sent", "Discard"),
        "queue.next": _("You are next in the queue"),
        "queue.place": _("You are number {place} in the queue"),
        "queue.staffed": _("A person will join you here as soon as they are free."),
        "queue.unstaffed": _("Nobody is at the desk just now. We will reply here as soon as we can."),
        "queue.closed": _("We are closed now, and back on {time}, your time."),
        "rated": _("Thank you. You rated this chat {score} out of 5."),
        "refund.order": _("Refund on order {order}"),
        "refund.flagged": pgettext("a refund, for its customer", "In review"),
        "refund.approved": pgettext("a refund, for its customer", "Approved"),
        "refund.paid": pgettext("a refund, for its customer", "Paid"),
        "refund.rejected": pgettext("a refund, for its customer", "Not approved"),
        "refund.failed": pgettext("a refund, for its customer", "Not paid"),
        "refund.expired": pgettext("a refund, for its customer", "Expired"),
        "refund.withdrawn": pgettext("a refund, for its customer", "Withdrawn"),
        "photo.open": _("Enlarge photo {number}"),
        "photo.missing": _("The photo did not load. Try again"),
        "photo.failed": _("The photo was not uploaded. Check your connection, and add it again."),
        "photo.tooMany": str(too_many_in_a_message()),
        "photo.tooLarge": str(too_large()),
    }
