from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class ApiKey(models.Model):
    """A service account's key. Only its hash is kept."""

    account = models.ForeignKey(User, models.CASCADE, verbose_name=_("account"), related_name="api_keys")
    prefix = models.CharField(_("starts with"), max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return f"{self.prefix}…"


class AuditEntry(models.Model):
    """Who did what, written in the transaction that did it."""

    at = models.DateTimeField(pgettext_lazy("audit log", "at"), auto_now_add=True)
    actor = models.ForeignKey(
        User, models.PROTECT, verbose_name=pgettext_lazy("audit log", "actor"), null=True, related_name="+"
    )
    action = models.CharField(pgettext_lazy("guardrail rule", "action"), max_length=60)
    subject = models.CharField(pgettext_lazy("audit log", "subject"), max_length=100, db_index=True)
    details = models.JSONField(_("details"), default=dict)

    class Meta:
        verbose_name_plural = _("audit log")
        verbose_name = _("audit entry")

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"
