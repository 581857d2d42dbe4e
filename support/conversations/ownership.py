"""Every change of who may speak for the company: the agents, the queue or an operator."""

from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from agents_app.runtime.values import Entry, Escalation, Kind
from support.accounts.actions import audit, display_name
from support.core.errors import Conflict, Refused
from support.desk.hours import in_words, next_opening
from support.desk.models import DeskSettings
from support.desk.presence import connected, note_assignment

from .log import append_events, lock_conversation
from .models import OPEN, Conversation, Owner, Priority
from .notices import returning_to_agents
from .text import check_message, masked, speaking


def queue_for_a_person(conversation: Conversation, escalation: Escalation, *, author: str) -> Entry:
    """Change the locked conversation's owner, and return the line that the caller must append."""
    give_to(conversation, Owner.QUEUE)
    conversation.priority = _priority(conversation, escalation)
    conversation.needs_a_person |= escalation.is_demanded
    opening, data = next_opening(DeskSettings.current()), dict(vars(escalation))
    with speaking(conversation.language):
        if escalation.is_failure:
            text = _("Sorry, something went wrong on our side. A member of our team will reply here.")
        else:
            text = _("This conversation is now with our team. A person will reply here.")
        if opening:
            closed = _("%(queued)s We are closed now, and back on %(time)s (%(zone)s).")
            data["short_text"] = text
            text = closed % {"queued": text, **in_words(opening, conversation.language)}
    return Entry(Kind.ESCALATION, text, author, data)


def _priority(conversation: Conversation, escalation: Escalation) -> int:
    """An operator's choice stays. Else the context field `priority` decides, or a failure raises it."""
    if conversation.priority != Priority.NORMAL:
        return conversation.priority
    named = str(conversation.context.get("priority")).upper()
    if named in Priority.names:
        return Priority[named]
    return Priority.HIGH if escalation.is_failure else Priority.NORMAL


def interrupt_for_a_person(conversation: Conversation, reason: str) -> list[Entry]:
    """The same, from outside a turn. What is unanswered stays so."""
    turn_end = stop_turn(conversation)
    return [queue_for_a_person(conversation, Escalation(reason), author=""), *turn_end]


@transaction.atomic
def take_over(conversation_id: UUID, *, operator: User, from_operator: int | None = None) -> Conversation:
    """Put an operator in charge. To take it from a colleague, name them, so that a race has one winner."""
    conversation = lock_conversation(conversation_id)
    if conversation.operator == operator:
        return conversation
    if conversation.operator and conversation.operator_id != from_operator:
        raise Conflict(
            _("%(name)s has already taken over this conversation.")
            % {"name": display_name(conversation.operator)}
        )
    how = {"reopens": True} if conversation.is_resolved else {}
    append_events(conversation, put_in_charge(conversation, operator, **how))
    audit("conversation.taken_over", conversation, actor=operator)
    return conversation


@transaction.atomic
def pass_on(conversation_id: UUID, colleague_id: int, note: str = "", *, operator: User) -> None:
    conversation = lock_own(conversation_id, operator)
    if (colleague := connected().exclude(pk=operator.pk).filter(pk=colleague_id).first()) is None:
        raise Refused(_("Choose a colleague who has the console open."))
    notes = [private_note(conversation, note, operator)] if note.strip() else []
    append_events(
        conversation, [*notes, *put_in_charge(conversation, colleague, passed_by=display_name(operator))]
    )
    note_assignment(colleague)
    audit("conversation.passed_on", conversation, actor=operator, to=colleague.username)


@transaction.atomic
def put_back(conversation_id: UUID, note: str = "", *, operator: User) -> None:
    conversation = lock_own(conversation_id, operator)
    notes = [private_note(conversation, note, operator)] if note.strip() else []
    requeue(conversation, gettext_noop("%(name)s put it back in the queue."), *notes, by=operator)


@transaction.atomic
def escalate(conversation_id: UUID, note: str = "", *, operator: User) -> None:
    """Queue it for a person, from the agents or from this operator."""
    conversation = lock_conversation(conversation_id)
    if conversation.owner == Owner.OPERATOR:
        put_back(conversation_id, note, operator=operator)
    elif conversation.owner == Owner.AGENT:
        notes = [private_note(conversation, note, operator)] if note.strip() else []
        reason = gettext_noop("%(name)s sent it to the queue.") % {"name": display_name(operator)}
        append_events(conversation, [*notes, *interrupt_for_a_person(conversation, reason)])
        audit("conversation.escalated", conversation, actor=operator)


def requeue(conversation: Conversation, reason: str, *notes: Entry, by: User | None = None) -> None:
    """Take the locked conversation from its operator, whom `reason` names."""
    assert conversation.operator
    reason %= {"name": display_name(conversation.operator)}
    append_events(conversation, [*notes, *interrupt_for_a_person(conversation, reason)])
    audit("conversation.requeued", conversation, actor=by)


def private_note(conversation: Conversation, text: str, author: User) -> Entry:
    check_message(text)
    return Entry(Kind.NOTE, masked(conversation, text), display_name(author))


def put_in_charge(conversation: Conversation, operator: User, **how: object) -> list[Entry]:
    """Change the locked conversation's owner, and return the lines that the caller must append."""
    turn_end = stop_turn(conversation)
    give_to(conversation, Owner.OPERATOR, operator)
    with speaking(conversation.language):
        name = operator.first_name or _("A member of our team")
        text = _("%(name)s has joined the conversation.") % {"name": name}
    return [*turn_end, Entry(Kind.TAKEOVER, text, display_name(operator), how)]


@transaction.atomic
def hand_back(conversation_id: UUID, *, operator: User, agent: str = "", instruction: str = "") -> None:
    """Return it to an agent, by default its last, which answers whatever the operator has not."""
    conversation = lock_own(conversation_id, operator)
    if DeskSettings.current().are_agents_paused:
        raise Conflict(_("The agents are paused. Resume them first, or resolve the conversation."))
    spec = conversation.spec()
    if agent and agent not in spec.by_slug:
        raise Conflict(_("That agent is no longer in the team. Choose another."))
    last, chosen = spec.agent(conversation.agent), spec.agent(agent or conversation.agent)
    data = {"to": chosen.slug, "to_name": chosen.name, "is_new_agent": chosen != last}
    if instruction.strip():
        check_message(instruction)
        data["instruction"] = masked(conversation, instruction)
    conversation.agent, conversation.needs_a_person = chosen.slug, False
    append_events(conversation, [back_to_agents(conversation, Kind.HANDBACK, display_name(operator), **data)])
    audit("conversation.handed_back", conversation, actor=operator, to=chosen.slug)


def back_to_agents(conversation: Conversation, kind: Kind, author: str = "", **data: object) -> Entry:
    returning_to_agents.send(Conversation, conversation=conversation, kind=kind)
    give_to(conversation, Owner.AGENT)
    with speaking(conversation.language):
        return Entry(kind, _("You are talking to our AI agents again."), author, data)


@transaction.atomic
def resolve(conversation_id: UUID, *, operator: User, seen_through: int) -> None:
    """Close the conversation. The customer's next message reopens it, with the entry agent."""
    conversation = lock_conversation(conversation_id)
    if conversation.is_resolved:
        return
    if conversation.operator and conversation.operator != operator:
        raise Conflict(_("%(name)s has this conversation.") % {"name": display_name(conversation.operator)})
    if conversation.last_customer_seq > seen_through:
        raise Conflict(_("The customer has just written again. Read their message first."))
    close(conversation, display_name(operator))
    audit("conversation.resolved", conversation, actor=operator)


def close(conversation: Conversation, author: str = "", *, cause: str = "") -> None:
    """Resolve the locked conversation. `cause` is customer, abandoned, idle, blocked, or blank."""
    turn_end = stop_turn(conversation)
    give_to(conversation, Owner.AGENT)
    conversation.agent, conversation.priority, conversation.rating = "", Priority.NORMAL, None
    conversation.needs_a_person &= cause == "customer"
    conversation.is_resolved, conversation.answered_through = True, conversation.last_customer_seq
    with speaking(conversation.language):
        if cause == "blocked":
            text = _("This conversation is closed.")
        else:
            text = _("This conversation is resolved. Write again if you need anything else.")
    append_events(
        conversation, [*turn_end, Entry(Kind.RESOLUTION, text, author, {"cause": cause} if cause else {})]
    )


def loads() -> dict[int, int]:
    """How many conversations each operator has."""
    owned = Conversation.objects.filter(OPEN, owner=Owner.OPERATOR)
    return dict(owned.values_list("operator").annotate(Count("pk")))


def give_to(conversation: Conversation, owner: Owner, operator: User | None = None) -> None:
    conversation.owner, conversation.operator = owner, operator
    conversation.is_resolved, conversation.owner_since = False, timezone.now()


def stop_turn(conversation: Conversation) -> list[Entry]:
    """Fence off the turn in flight, and end it for any client that is waiting for it."""
    conversation.epoch += 1
    conversation.lease_until, conversation.lost_leases = None, 0
    return [Entry(Kind.TURN_END)] if conversation.turn_due else []


def lock_own(conversation_id: UUID, operator: User) -> Conversation:
    conversation = lock_conversation(conversation_id)
    if conversation.operator_id != operator.pk:
        raise Conflict(_("This conversation is not yours. Take it over first."))
    return conversation
