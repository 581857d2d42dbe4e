from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from support.accounts.actions import audit
from support.conversations.log import lock_conversation
from support.conversations.text import masked
from support.core.errors import Refused

from .models import MAX_REASON, Turn, Verdict


@transaction.atomic
def judge_turn(
    turn: Turn, *, is_good: bool, reason: str | None, right_agent: str | None, by: User
) -> Verdict:
    """A later verdict replaces an earlier one. What is None stays, so that a slip loses no words."""
    conversation = lock_conversation(turn.conversation_id)
    if reason and len(reason := masked(conversation, reason)) > MAX_REASON:
        raise Refused(_("A reason may have at most %(limit)s characters.") % {"limit": MAX_REASON})
    values = {"is_good": is_good, "reason": reason, "right_agent": "" if is_good else right_agent, "by": by}
    values = {name: value for name, value in values.items() if value is not None}
    audit("turn.judged", conversation, actor=by, turn=turn.pk, is_good=is_good)
    return Verdict.objects.update_or_create(values, turn=turn)[0]
