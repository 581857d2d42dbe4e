from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from support.accounts.actions import audit
from support.turns.models import Turn

from .models import TraceExport


@transaction.atomic
def send_traces_again(*, by: User) -> None:
    """Those that were refused too, and without waiting out the pause after a failure."""
    state, _ = TraceExport.objects.get_or_create(pk=1)
    TraceExport.objects.filter(failures__gt=0).update(due_at=timezone.now())
    count = Turn.at_stage(Turn.Stage.REFUSED).update(stage=Turn.Stage.TO_EXPORT)
    audit("traces.sent_again", state, actor=by, refused=count)
