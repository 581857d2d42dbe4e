from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.secrets import SecretField


class SecondFactor(models.Model):
    """An authenticator app that its user has proved to work."""

    user = models.OneToOneField(User, models.CASCADE, related_name="second_factor")
    seed = SecretField()
    last_step = models.BigIntegerField()
    """The 30-second step of the last code that was accepted. Only a later one will be."""
    recovery_digests = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("second factor")
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.user)


class Attempt(models.Model):
    """A wrong password or code, one that is still being checked, or a request for a reset link."""

    class Kind(models.TextChoices):
        PASSWORD = "password"
        CODE = "code"
        RESET = "reset"

    kind = models.CharField(max_length=10, choices=Kind)
    account = models.CharField(max_length=64, db_index=True)
    """A keyed hash of the name that was typed, which may be a password in the wrong box."""
    network = models.CharField(max_length=50, db_index=True)
    browser = models.CharField(max_length=32, blank=True)
    """Blank unless this browser has logged in to that account before."""
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind} from {self.network}"


class LoginSettings(models.Model):
    requires_second_factor = models.BooleanField(
        _("require a second factor of everyone"),
        default=False,
        help_text=_(
            "Those who have none are logged out now, and set one up when they next log in. "
            "API keys are not affected."
        ),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("log-in settings")

    def __str__(self) -> str:
        return str(_("Log-in settings"))

    @classmethod
    def is_factor_required(cls) -> bool:
        return cls.objects.filter(requires_second_factor=True).exists()


class Account(User):
    """People, as the admin lists them beside their second factors and lock-outs."""

    class Meta:
        proxy = True
        verbose_name = _("staff log-in")
        verbose_name_plural = _("staff log-ins")
        default_permissions = ("view",)
