"""A customer's own photos. The credential comes in a header, so no cookie counts and no URL opens one."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from support.conversations.models import Conversation
from support.conversations.tokens import conversation_id_of
from support.core import limits
from support.core.errors import Refused
from support.core.networks import client_network
from support.photos.actions import add_photo, discard_photo
from support.photos.cleaning import MAX_BYTES
from support.photos.views import photo_response

from .admission import with_refusals
from .models import ChatSettings


@csrf_exempt
@require_POST
@with_refusals
def upload(request: HttpRequest) -> HttpResponse:
    conversation, network = _conversation(request), client_network(request)
    if not ChatSettings.current().allows_photos:
        raise Refused(_("This chat does not take photos."), code="not_allowed")
    if not (limits.PHOTOS.allows(conversation.pk) and limits.PHOTOS_FROM_AN_ADDRESS.allows(network)):
        raise Refused(
            _("That is too many photos at once. Wait a minute, then try again."), code="rate_limited"
        )
    return JsonResponse(add_photo(conversation, request.read(MAX_BYTES + 1)).described(), status=201)


@csrf_exempt
@require_http_methods(["GET", "DELETE"])
@with_refusals
def photo(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(_conversation(request).photos, pk=pk)
    if request.method == "GET":
        return photo_response(found)
    discard_photo(found)
    return HttpResponse(status=204)


def _conversation(request: HttpRequest) -> Conversation:
    pk = conversation_id_of(request)
    if pk and (conversation := Conversation.objects.select_related("customer").filter(pk=pk).first()):
        return conversation
    raise Refused("The token is wrong or has expired. Ask for a new socket URL.", code="unauthorized")
