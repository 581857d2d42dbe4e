import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from support.conversations.models import Conversation

UNSENT = models.Q(is_sent=False)


class Photo(models.Model):
    """A customer's upload. The message that carries it lists it in `data["photos"]`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="photos")
    file = models.FileField(upload_to="photos")
    width = models.PositiveSmallIntegerField()
    height = models.PositiveSmallIntegerField()
    is_sent = models.BooleanField(default=False)
    uploaded_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["uploaded_at"], name="photos_unsent", condition=UNSENT)]

    def __str__(self) -> str:
        return f"Photo {self.pk}"

    def described(self) -> dict[str, Any]:
        return {"id": str(self.pk), "width": self.width, "height": self.height}


class StoredFile(models.Model):
    """What `DatabaseStorage` keeps."""

    name = models.CharField(primary_key=True, max_length=255)
    content = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class DiscardedFile(models.Model):
    """One that has yet to be deleted from the bucket."""

    name = models.CharField(max_length=255)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
