"""Move the files that the database holds into the bucket, while the desk runs."""

from collections.abc import Callable

from django.core.files.base import ContentFile

from support.core.errors import Refused

from .models import Photo, StoredFile
from .storage import StorageDown, bucket_storage


def move_to_bucket(progress: Callable[[], object]) -> None:
    """A file leaves the database only once it has been read back, so this can be stopped at any moment."""
    if (storage := bucket_storage()) is None:
        raise Refused("No bucket is set up. Set ATTACHMENTS_BUCKET and its keys, for every process.")
    while stored := StoredFile.objects.order_by("pk").first():
        name, content = stored.name, bytes(stored.content)
        storage.save(name, ContentFile(content))
        if storage.read_from_bucket(name) != content:
            raise StorageDown(f"The bucket gave {name} back changed, so it stays in the database.")
        was_there = StoredFile.objects.filter(name=name).delete()[0]
        if not (was_there or Photo.objects.filter(file=name).exists()):  # It has just been redacted.
            storage.delete(name)
        progress()
