from datetime import timedelta

from django.utils import timezone

from .actions import discard_photo
from .models import UNSENT, Photo

KEPT_UNSENT = timedelta(days=1)


def delete_unsent_photos() -> None:
    """Delete uploads that no message came to carry. It is quick enough to need no task."""
    for photo in Photo.objects.filter(UNSENT, uploaded_at__lt=timezone.now() - KEPT_UNSENT)[:20]:
        discard_photo(photo)
