from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class ApiKey(models.Model):
    """A service account's key. Only its hash is kept."""

    account = models.ForeignKey(User, models.CASCADE, verbose_name=_("account"), related_name="api_keys")
    prefix = models.CharField(_("starts with"), max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(_("created at"), auto_now_add=True)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return f"{self.prefix}…"


class AuditEntry(models.Model):
    """Who did what, written in the transaction that did it. The database refuses to change it."""

    at = models.DateTimeField(pgettext_lazy("audit log", "at"), default=timezone.now, editable=False)
    actor = models.ForeignKey(
        User, models.PROTECT, verbose_name=pgettext_lazy("audit log", "actor"), null=True, related_name="+"
    )
    action = models.CharField(pgettext_lazy("guardrail rule", "action"), max_length=60)
    subject = models.CharField(pgettext_lazy("audit log", "subject"), max_length=100, db_index=True)
    details = models.JSONField(_("details"), default=dict)

    class Meta:
        verbose_name_plural = _("audit log")
        verbose_name = _("audit entry")
        indexes = [
            models.Index(fields=["at", "id"], name="audit_by_time"),
            models.Index(fields=["action", "at"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    @property
    def who(self) -> str:
        return self.actor.username if self.actor else "Switchboard"

    @property
    def summary(self) -> str:
        return "; ".join(f"{name}: {_in_words(value)}" for name, value in self.details.items())


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_in_words(each)}" for name, each in value.items())
    return f"[{', '.join(map(_in_words, value))}]" if isinstance(value, list) else str(value)
