"""What an operator does to a conversation."""

from contextlib import suppress
from uuid import UUID

from django.contrib.auth.decorators import login_required, permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from support.conversations import actions, blocking, labels, ownership
from support.conversations.models import Conversation
from support.core.errors import Refused
from support.core.limits import RateLimit
from support.core.sessions import StaffRequest
from support.desk.presence import OPERATE, connected
from support.turns.suggestion import suggest_reply

from .acting import action, flash, go_to, number
from .screens.frame import thread

SUGGESTIONS = RateLimit("suggestions", 10)


def _client_id(request: HttpRequest) -> UUID | None:
    with suppress(ValueError):
        return UUID(request.POST.get("id", ""))
    return None


@action(OPERATE, Conversation)
def take_over(request: StaffRequest, conversation: Conversation) -> HttpResponse | None:
    ownership.take_over(
        conversation.pk, operator=request.user, from_operator=number(request, "from_operator")
    )
    return go_to("console:inbox", "mine", conversation.pk) if "and_open" in request.POST else None


@action(OPERATE, Conversation)
def reply(request: StaffRequest, conversation: Conversation) -> None:
    text, seen = request.POST.get("text", ""), number(request, "seen_through")
    actions.post_operator_message(
        conversation.pk, text, operator=request.user, seen_through=seen, client_id=_client_id(request)
    )


@action(OPERATE, Conversation)
def note(request: StaffRequest, conversation: Conversation) -> None:
    text = request.POST.get("text", "")
    actions.post_note(conversation.pk, text, author=request.user, client_id=_client_id(request))


@action(OPERATE, Conversation)
def suggest(request: StaffRequest, conversation: Conversation) -> HttpResponse:
    if not SUGGESTIONS.allows(request.user.pk):
        raise Refused(_("That is too many suggestions at once. Wait a minute, then try again."))
    return flash(request, suggestion=suggest_reply(conversation.pk))


@action(OPERATE, Conversation)
def hand_back(request: StaffRequest, conversation: Conversation) -> None:
    choice = {name: request.POST.get(name, "") for name in ("agent", "instruction")}
    ownership.hand_back(conversation.pk, operator=request.user, **choice)


@action(OPERATE, Conversation)
def pass_on(request: StaffRequest, conversation: Conversation) -> None:
    colleague, text = number(request, "colleague"), request.POST.get("note", "")
    if colleague:
        ownership.pass_on(conversation.pk, colleague, text, operator=request.user)
    else:
        ownership.put_back(conversation.pk, text, operator=request.user)


@action(OPERATE, Conversation)
def resolve(request: StaffRequest, conversation: Conversation) -> None:
    ownership.resolve(conversation.pk, operator=request.user, seen_through=number(request, "seen_through"))


@action(OPERATE, Conversation)
def set_priority(request: StaffRequest, conversation: Conversation) -> None:
    labels.set_priority(conversation.pk, number(request, "priority", default=-1))


@action(OPERATE, Conversation)
def tag(request: StaffRequest, conversation: Conversation) -> None:
    if tag_id := number(request, "remove"):
        labels.remove_tag(conversation, tag_id)
    else:
        labels.add_tag(conversation.pk, request.POST.get("name", ""))


@action(OPERATE, Conversation)
def block(request: StaffRequest, conversation: Conversation) -> None:
    blocking.block(conversation.customer, by=request.user, with_network="with_network" in request.POST)


@action(OPERATE, Conversation)
def unblock(request: StaffRequest, conversation: Conversation) -> None:
    blocking.unblock(conversation.customer, by=request.user)


@never_cache
@login_required
@permission_required(OPERATE, raise_exception=True)
def dialog(request: StaffRequest, pk: UUID, name: str) -> HttpResponse:
    """Drawn as it opens, so that its choices are those of that moment."""
    conversation = get_object_or_404(Conversation, pk=pk)
    context: dict[str, object] = {"conversation": conversation}
    if name == "hand_back":
        spec = conversation.spec()
        context |= {"agents": spec.agents, "last": spec.agent(conversation.agent)}
    elif name == "pass_on":
        loads = ownership.loads()
        colleagues = connected().exclude(pk=request.user.pk).select_related("presence")
        with_loads = [(each, loads.get(each.pk, 0)) for each in colleagues]
        context["colleagues"] = sorted(with_loads, key=lambda pair: (pair[0].presence.is_away, pair[1]))
    return render(request, f"console/dialogs/{name}.html", context)


@never_cache
@login_required
@permission_required("conversations.view_conversation", raise_exception=True)
def earlier(request: StaffRequest, pk: UUID, seq: int) -> HttpResponse:
    conversation = get_object_or_404(Conversation, pk=pk)
    return render(request, "console/_lines.html", thread(conversation, min(seq, conversation.last_seq)))
