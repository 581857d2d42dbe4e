from django.conf import settings
from django.db import models

from .teams import Team

MAX_NOTE = 500


class Release(models.Model):
    """An immutable snapshot of a team. It names providers, and holds none of their secrets."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    snapshot = models.JSONField()
    digest = models.CharField(max_length=64)
    note = models.TextField(blank=True)
    published_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    published_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint("team", "number", name="one_release_per_number")]

    def __str__(self) -> str:
        return f"Release {self.number}"


class DraftEdit(models.Model):
    """One save of a draft: who made it, and each value before and after."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="edits")
    changes = models.JSONField()
    how = models.CharField(max_length=100)
    # A name and not a row, so that the history outlives the account.
    author = models.CharField(max_length=150, blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.how} by {self.author or 'a command'}"
