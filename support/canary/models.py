from django.contrib.auth.models import User
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agents_app.definitions.models import Release

SHARES = range(1, 100)
"""Percentages that leave conversations on both sides to compare."""


class Canary(models.Model):
    """The trial of a release on some customers. While it runs, its team's row names it and its share."""

    class State(models.TextChoices):
        RUNNING = "running", pgettext_lazy("canary", "Running")
        PROMOTED = "promoted", pgettext_lazy("canary", "Promoted")
        STOPPED = "stopped", pgettext_lazy("canary", "Stopped")
        OVERTAKEN = "overtaken", _("Stopped by a rollback")

    release = models.OneToOneField(Release, models.PROTECT, primary_key=True, related_name="trial")
    # The live release, for as long as the canary runs.
    baseline = models.ForeignKey(Release, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    share_changed_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    ended_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    # Both arms as they were at the end. After it their conversations all talk to one release.
    final_tallies = models.JSONField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.release)

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING
