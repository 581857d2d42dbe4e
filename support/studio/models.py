from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext

from agents_app.definitions.models import Release, Team
from support.evals.models import Run


class Publication(models.Model):
    """A wish to publish that the gate has to check. Its run holds the snapshot."""

    class State(models.TextChoices):
        CHECKING = "checking"
        PUBLISHED = "published"
        REFUSED = "refused"
        DROPPED = "dropped"

    team = models.ForeignKey(Team, models.CASCADE, related_name="publications")
    # The release that was live, and that it may replace.
    baseline = models.ForeignKey(Release, models.PROTECT, related_name="+")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="publication")
    note = models.TextField(blank=True)
    # Set if it is to start a canary.
    share = models.PositiveSmallIntegerField(null=True)
    asked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    asked_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    release = models.OneToOneField(Release, models.PROTECT, null=True, related_name="publication")
    why_dropped = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["team"], name="one_publication_at_a_time", condition=models.Q(state="checking")
            )
        ]

    def __str__(self) -> str:
        return f"Publication {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("studio:publication", args=[self.team_id, self.pk])

    @property
    def author(self) -> str:
        return self.asked_by.username if self.asked_by else gettext("a command")

    @property
    def is_checking(self) -> bool:
        return self.state == self.State.CHECKING

    @property
    def can_be_overridden(self) -> bool:
        is_current = self.team.live_release_id == self.baseline_id
        return self.state == self.State.REFUSED and is_current and self.run_id is not None
