"""What staff do to a whole team. The engine's package cannot reach the audit log, so this listens to it."""

from typing import Any

from django.contrib.auth.models import User

from agents_app.definitions.admin.drafts import SAVED
from agents_app.definitions.models import DraftEdit, Release

from .actions import audit


def audit_release(instance: Release, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw and not instance.is_canary:
        details = {"team": instance.team.slug, "release": instance.number}
        audit("release.published", instance, actor=instance.published_by, **details)


def audit_draft_replaced(instance: DraftEdit, created: bool, raw: bool, **_: Any) -> None:
    """By an import, a discard or a rollback. The admin's own forms audit what is saved in them."""
    if created and not raw and instance.author and instance.how != SAVED:
        author = User.objects.filter(username=instance.author).first()
        audit("team.draft_replaced", instance.team, actor=author, of=instance.team.slug, how=instance.how)
