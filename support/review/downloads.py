"""An export that goes straight to a browser, while another request asks how far it has come."""

import time
from collections.abc import Generator
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from support.core.database import release_connection

from .exporting import audit_export, export_chunks
from .filters import Filter
from .models import Export
from .selection import Selection
from .sweeping import require_summaries

REPORT_SECONDS = 0.5
STALLED_AFTER = timedelta(minutes=1)
KEPT_FOR = timedelta(days=1)


def prepare_export(chosen: Filter, form: str, *, by: User) -> Export:
    require_summaries()
    total = chosen.selection().count()
    Export.objects.filter(moved_at__lt=timezone.now() - KEPT_FOR).delete()
    return Export.objects.create(asked_by=by, format=form, total=total)


def has_stopped(export: Export) -> bool:
    """A process that is killed cannot say so."""
    is_silent = export.state == Export.State.RUNNING and export.moved_at < timezone.now() - STALLED_AFTER
    return is_silent or export.state == Export.State.STOPPED


def download(export: Export, chosen: Filter) -> Generator[bytes]:
    selection = chosen.selection()
    export.total = selection.count()
    audit_export(export, chosen, by=export.asked_by)
    _note(export, state=Export.State.RUNNING, total=export.total, done=0)
    return _reported(export, selection)


def _note(export: Export, **news: object) -> None:
    Export.objects.filter(pk=export.pk).update(moved_at=timezone.now(), **news)


def _reported(export: Export, selection: Selection) -> Generator[bytes]:
    state, reported_at = Export.State.STOPPED, time.monotonic()
    try:
        for chunk in export_chunks(selection, export.format, lambda done: setattr(export, "done", done)):
            if time.monotonic() - reported_at > REPORT_SECONDS:
                _note(export, done=export.done)
                reported_at = time.monotonic()
            release_connection()  # A slow reader must not hold one of the pool's.
            yield chunk
        state = Export.State.DONE
    finally:
        _note(export, state=state, done=export.done)
        release_connection()
