"""Files in an S3-compatible bucket. Those that the database still holds are read from there."""

from collections.abc import Iterator
from contextlib import contextmanager

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile, File
from storages.backends.s3 import S3Storage

from .models import DiscardedFile
from .storage import DatabaseStorage, StorageDown

_CLIENT = Config(
    connect_timeout=3,
    read_timeout=10,
    retries={"total_max_attempts": 2},
    defaults_mode="legacy",  # The "auto" that a machine's own AWS files may choose asks a metadata address.
    # Several servers that speak S3 refuse the checksums that boto3 would add.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class BucketStorage(DatabaseStorage):
    """It sets no ACL and gives out no URL, so a file is read only through a view that checks who asks."""

    def __init__(self, **options: str) -> None:
        self._bucket = S3Storage(
            **options,
            security_token=None,
            session_profile=None,
            client_config=_CLIENT,
            transfer_config=TransferConfig(use_threads=False),
            max_memory_size=2**24,
        )

    def _open(self, name: str, mode: str = "rb") -> File:
        if super().exists(name):
            return super()._open(name)
        return ContentFile(self.read_from_bucket(name), name)

    def read_from_bucket(self, name: str) -> bytes:
        with _reaching(), self._bucket.open(name) as file:
            return bytes(file.read())

    def _save(self, name: str, content: File) -> str:
        with _reaching():
            return str(self._bucket.save(name, content))

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # Each is a UUID.

    def exists(self, name: str) -> bool:
        with _reaching():
            return super().exists(name) or self._bucket.exists(name)

    def delete(self, name: str) -> None:
        """A bucket cannot roll back, and may be down. So this only notes the name, for the sweeper."""
        super().delete(name)
        DiscardedFile.objects.create(name=name)

    def delete_from_bucket(self, name: str) -> None:
        with _reaching():
            self._bucket.delete(name)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise StorageDown(
            f"The bucket cannot be used. Check the ATTACHMENTS_ variables. It said: {error}"
        ) from None
