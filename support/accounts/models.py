from django.contrib.auth.models import User
from django.db import models


class ApiKey(models.Model):
    """A service account's key. Only its hash is kept."""

    account = models.ForeignKey(User, models.CASCADE, related_name="api_keys")
    prefix = models.CharField("starts with", max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.prefix}…"


class AuditEntry(models.Model):
    """Who did what, written in the transaction that did it."""

    at = models.DateTimeField(auto_now_add=True)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=60)
    subject = models.CharField(max_length=100, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"
