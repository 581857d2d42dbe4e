"""Give a browser the socket URL of its conversation, opening one if need be."""

from collections.abc import Callable
from functools import wraps

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from agents_app.definitions.models import Team
from support.conversations.actions import open_conversation
from support.conversations.blocking import new_guest
from support.conversations.models import Conversation, Customer, Proof
from support.conversations.text import speaking
from support.conversations.tokens import socket_path
from support.conversations.wishes import abandon
from support.core import limits
from support.core.errors import Refused
from support.core.networks import client_network
from support.identity.tokens import vouched_customer

from . import visitor

_STATUSES = {"unauthorized": 401, "blocked": 403, "too_large": 413, "unsupported": 415, "rate_limited": 429}


def with_refusals(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Answer a refusal as JSON, in the visitor's language."""

    @wraps(view)
    def answering(request: HttpRequest, **arguments: object) -> HttpResponse:
        try:
            with speaking(visitor.language_of(request)):
                return view(request, **arguments)
        except Refused as refusal:
            body = {"detail": str(refusal), "code": refusal.code}
            headers = {"Retry-After": limits.WINDOW_SECONDS} if refusal.code == "rate_limited" else {}
            return JsonResponse(body, status=_STATUSES.get(refusal.code, 422), headers=headers)

    return answering


@require_POST
@with_refusals
def page_socket(request: HttpRequest) -> HttpResponse:
    if token := request.POST.get("identity"):
        return _socket_of(_vouched(request, token))
    if wanted := request.POST.get("conversation"):
        is_own = wanted in visitor.conversation_ids(request)
        conversation = Conversation.objects.filter(pk=wanted).first() if is_own else None
    else:
        conversation = visitor.current_conversation(request, _team(request)) or _open_for_a_guest(request)
    if conversation is None:
        raise Http404
    response = _socket_of(conversation)
    visitor.remember(request, response, conversation)
    return response


@csrf_exempt  # No cookie counts here, and none is set.
@require_POST
@with_refusals
def widget_socket(request: HttpRequest) -> HttpResponse:
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise Http404
    if abandoned := request.POST.get("abandoned"):
        earlier = visitor.conversation_in(abandoned)
        return JsonResponse({"was_with_people": bool(earlier and abandon(earlier.pk))})
    if token := request.POST.get("identity"):
        return _socket_of(_vouched(request, token))
    given = request.POST.get("guest")
    if (conversation := visitor.conversation_in(given) if given else _open_for_a_guest(request)) is None:
        raise Http404
    return _socket_of(conversation, guest=visitor.guest_pass(conversation))


def _team(request: HttpRequest) -> Team:
    if (team := visitor.team_of(request)) is None:
        raise Http404
    return team


def _open_for_a_guest(request: HttpRequest) -> Conversation:
    team, address = _team(request), request.META.get("REMOTE_ADDR", "")
    if not limits.NEW_CHATS.allows(client_network(request)):
        raise Refused(_("Too many new chats. Try again in a minute."), code="rate_limited")
    return open_conversation(new_guest(address), team, language=visitor.language_of(request))


def _vouched(request: HttpRequest, token: str) -> Conversation:
    """The browser gets nothing to keep, so on a shared computer the chat closes once the token expires."""
    team, language = _team(request), visitor.language_of(request)
    try:
        customer = vouched_customer(token)
    except Refused as refusal:
        raise Refused(str(refusal), code="unauthorized") from None
    with transaction.atomic():
        # Locked, so that two tabs that open at once share one conversation.
        customer = Customer.objects.select_for_update(no_key=True).get(pk=customer.pk)
        latest = customer.conversations.filter(team=team).order_by("created_at").last()
        return latest or open_conversation(customer, team, language=language, proof=Proof.TOKEN)


def _socket_of(conversation: Conversation, **more: str) -> HttpResponse:
    return JsonResponse({"id": conversation.pk, "socket_url": socket_path(conversation.pk), **more})
