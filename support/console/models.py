from django.contrib.auth.models import User
from django.db import models

from support.conversations.models import Conversation


class Viewing(models.Model):
    """How far someone has read a conversation, and whether they have it open."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="viewings", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    read_through = models.PositiveIntegerField(default=0)
    open_until = models.DateTimeField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["conversation", "user"], name="one_viewing_a_person")]

    def __str__(self) -> str:
        return f"Viewing {self.pk}"
