import logging
from datetime import timedelta

from django.utils import timezone

from support.core.background import wake

from .actions import discard_photo
from .models import UNSENT, DiscardedFile, Photo
from .storage import StorageDown, bucket_storage

logger = logging.getLogger(__name__)

KEPT_UNSENT = timedelta(days=1)
RETRY = timedelta(minutes=1)
BATCH = 100


def delete_unsent_photos() -> None:
    """Delete uploads that no message came to carry. It is quick enough to need no task."""
    for photo in Photo.objects.filter(UNSENT, uploaded_at__lt=timezone.now() - KEPT_UNSENT)[:20]:
        discard_photo(photo)


def wake_bucket_clearing() -> None:
    if bucket_storage() and DiscardedFile.objects.filter(due_at__lte=timezone.now()).exists():
        wake("support.photos.tasks.clear_bucket", "")


def delete_discarded_files() -> None:
    """Deleting twice does no harm, so two workers need no lock."""
    if (storage := bucket_storage()) is None:
        return
    while batch := DiscardedFile.objects.filter(due_at__lte=timezone.now())[:BATCH]:
        taken = DiscardedFile.objects.filter(pk__in=[file.pk for file in batch])
        taken.update(due_at=timezone.now() + RETRY)
        try:
            for file in batch:
                storage.delete_from_bucket(file.name)
        except StorageDown as error:
            logger.warning("Deleted photos are still in the bucket, and will be tried again. %s", str(error))
            return
        taken.delete()
