from django.conf import settings
from django.db import models
from django.utils.translation import gettext, gettext_noop, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from ..phrasebook import Phrasebook
from .teams import Team

MAX_NOTE = 500
ROLLED_BACK = gettext_noop("Rolled back to release %(number)s.")
AGENT_ROLLED_BACK = gettext_noop("Rolled %(agent)s back to release %(number)s.")
PROMOTED = gettext_noop("Promoted the canary, release %(number)s.")
_OUR_NOTES = Phrasebook(_(ROLLED_BACK), _(AGENT_ROLLED_BACK), _(PROMOTED))


class Release(models.Model):
    """An immutable snapshot of a team. It names providers, and holds none of their secrets."""

    team = models.ForeignKey(Team, models.PROTECT, verbose_name=_("team"), related_name="releases")
    number = models.PositiveIntegerField()
    snapshot = models.JSONField()
    digest = models.CharField(max_length=64)
    note = models.TextField(pgettext_lazy("release", "note"), blank=True)
    published_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, verbose_name=_("published by"), null=True, related_name="+"
    )
    published_at = models.DateTimeField(_("published at"), auto_now_add=True)
    # Such a release is never the live one: promoting it makes another.
    is_canary = models.BooleanField(default=False, db_default=False)
    # Why it was published although the gate had refused it.
    override_reason = models.TextField(blank=True, db_default="")

    class Meta:
        constraints = [models.UniqueConstraint("team", "number", name="one_release_per_number")]
        verbose_name = _("release")
        verbose_name_plural = _("releases")

    def __str__(self) -> str:
        return gettext("Release %(number)s") % {"number": self.number}

    @property
    def note_in_words(self) -> str:
        """A rollback's note in the reader's language, and an editor's as it was written."""
        return _OUR_NOTES.translate(self.note)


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
        return gettext("%(action)s by %(author)s") % {
            "action": gettext(self.how),
            "author": self.shown_author,
        }

    @property
    def shown_author(self) -> str:
        return self.author or gettext("a command")
