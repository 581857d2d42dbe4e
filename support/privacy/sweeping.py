from django.utils import timezone

from support.core.background import wake

from .models import Retention
from .scrubbing import is_scrub_due


def wake_due_deletions() -> None:
    if Retention.objects.filter(due_at__lte=timezone.now()).exists():
        wake("support.privacy.tasks.delete_expired", "")
    if is_scrub_due():
        wake("support.privacy.tasks.scrub_files", "")
