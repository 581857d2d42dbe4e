import logging
from uuid import UUID

from django.contrib.auth.decorators import login_required, permission_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from .models import Photo
from .storage import StorageDown

logger = logging.getLogger(__name__)


def photo_response(photo: Photo) -> HttpResponse:
    """No cache keeps it, so that logging out or redacting it takes effect at once."""
    try:
        with photo.file.open() as file:
            content = file.read()
    except FileNotFoundError:
        raise Http404 from None
    except StorageDown as error:
        logger.error("A photo could not be read. %s", str(error))
        return HttpResponse(status=503, headers={"Retry-After": "10"})
    headers = {"Cache-Control": "private, no-store", "Cross-Origin-Resource-Policy": "same-origin"}
    return HttpResponse(content, content_type="image/jpeg", headers=headers)


@require_safe
@login_required
@permission_required("conversations.view_conversation", raise_exception=True)
def staff(request: HttpRequest, pk: UUID) -> HttpResponse:
    return photo_response(get_object_or_404(Photo, pk=pk, is_sent=True))
