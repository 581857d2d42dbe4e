from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from agents_app.definitions.models import Team
from agents_app.definitions.specs import live_team, published_spec
from support.conversations.actions import open_conversation
from support.conversations.models import Conversation, Customer
from support.conversations.text import MAX_MESSAGE_CHARACTERS, speaking
from support.conversations.tokens import socket_path
from support.core import limits
from support.core.errors import Refused
from support.identity.tokens import vouched_customer

from . import demo
from .visitor import conversation_ids, current_conversation, remember


def _language(request: HttpRequest) -> str:
    return "zh" if translation.get_language_from_request(request) == "zh-hans" else "en"


def _team(request: HttpRequest) -> Team | None:
    slug = request.GET.get("team", "")
    return live_team(slug) if slug.isprintable() else None


@never_cache
@ensure_csrf_cookie
def page(request: HttpRequest) -> HttpResponse:
    """Opening the page stores nothing. A visitor's conversation starts with their first message."""
    team = _team(request)
    conversation = current_conversation(request, team) if team else None
    context: dict[str, Any] = {"team": team, "conversation": conversation, "limit": MAX_MESSAGE_CHARACTERS}
    with speaking(_language(request)):
        if team is None:
            return render(request, "chat/closed.html", status=503)
        context["title"] = published_spec(team.pk).name  # The row has the draft's.
        if settings.DEMO:
            if conversation is None or "pick" in request.GET:
                return render(request, "chat/picker.html", context | {"customers": demo.customers()})
            context["demo"] = demo.side_panel(conversation.customer, team)
        return render(request, "chat/page.html", context)


@require_POST
def socket(request: HttpRequest) -> HttpResponse:
    """A fresh socket URL for one of this browser's conversations, or for a new one."""
    if token := request.POST.get("identity"):
        return _vouched_socket(request, token)
    if wanted := request.POST.get("conversation"):
        if wanted not in conversation_ids(request):
            raise Http404
        conversation = Conversation.objects.filter(pk=wanted).first()
    elif (team := _team(request)) is None:
        raise Http404
    elif (conversation := current_conversation(request, team)) is None:
        if not limits.NEW_CHATS.allows(request.META.get("REMOTE_ADDR")):
            return JsonResponse({"detail": "Too many new chats. Try again in a minute."}, status=429)
        conversation = _open(request, Customer.objects.create(), team)
    if conversation is None:
        raise Http404
    response = _socket_of(conversation)
    remember(request, response, conversation)
    return response


def _vouched_socket(request: HttpRequest, token: str) -> HttpResponse:
    """It sets no cookie, so that on a shared computer the chat is closed once the token has expired."""
    if (team := _team(request)) is None:
        raise Http404
    try:
        customer = vouched_customer(token)
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=401)
    with transaction.atomic():
        # Locked, so that two tabs that open at once share one conversation.
        customer = Customer.objects.select_for_update(no_key=True).get(pk=customer.pk)
        latest = customer.conversations.filter(team=team).order_by("created_at").last()
        return _socket_of(latest or _open(request, customer, team))


def _socket_of(conversation: Conversation) -> HttpResponse:
    return JsonResponse({"id": conversation.pk, "socket_url": socket_path(conversation.pk)})


@require_POST
def pick_customer(request: HttpRequest, pk: int) -> HttpResponse:
    if not (
        settings.DEMO and (team := _team(request)) and (customer := Customer.objects.filter(pk=pk).first())
    ):
        raise Http404
    response = redirect(f"{reverse('chat:page')}?team={team.slug}")
    # Switching teams returns to the chat that this customer has there.
    current = current_conversation(request, team) if "resume" in request.POST else None
    if current is None or current.customer != customer:
        remember(request, response, _open(request, customer, team))
    return response


def _open(request: HttpRequest, customer: Customer, team: Team) -> Conversation:
    return open_conversation(customer, team, language=_language(request))
