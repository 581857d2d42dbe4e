"""Small files in the database, which every web machine shares and every backup holds."""

from typing import TYPE_CHECKING, cast

from django.core.files.base import ContentFile, File
from django.core.files.storage import Storage, storages
from django.utils.deconstruct import deconstructible

from support.core.errors import Refused

from .models import StoredFile

if TYPE_CHECKING:
    from .bucket import BucketStorage


class StorageDown(Refused):
    """The message is for whoever runs the server. Log its `str`, as the log withholds an error's text."""


def bucket_storage() -> "BucketStorage | None":
    """Without importing boto3, which only an install with a bucket has."""
    storage = storages["default"]
    return cast("BucketStorage", storage) if hasattr(storage, "read_from_bucket") else None


@deconstructible
class DatabaseStorage(Storage):
    def _open(self, name: str, mode: str = "rb") -> File:
        if (stored := StoredFile.objects.filter(name=name).first()) is None:
            raise FileNotFoundError(name)
        return ContentFile(bytes(stored.content), name)

    def _save(self, name: str, content: File) -> str:
        return StoredFile.objects.create(name=name, content=b"".join(content.chunks())).name

    def exists(self, name: str) -> bool:
        return StoredFile.objects.filter(name=name).exists()

    def size(self, name: str) -> int:
        return self._open(name).size

    def delete(self, name: str) -> None:
        StoredFile.objects.filter(name=name).delete()
