"""Small files in the database, which every web machine shares and every backup holds."""

from django.core.files.base import ContentFile, File
from django.core.files.storage import Storage
from django.utils.deconstruct import deconstructible

from .models import StoredFile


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
