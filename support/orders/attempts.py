"""A worker's attempt at an upload's next step: its preview, its import, or its deletion."""

from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from tempfile import TemporaryFile
from typing import Any

from django.core.cache import cache
from django.db import connection, transaction
from django.utils import timezone, translation
from django.utils.translation import gettext, gettext_noop

from agents_app.guardrails.masking import mask
from support.core.database import on_database_thread
from support.core.errors import Refused

from .actions import import_orders, preview_orders
from .models import OrderImport
from .summary import Summary
from .uploads import KEPT_FOR, State

LEASE = timedelta(seconds=60)
MAX_ATTEMPTS = 3
GAVE_UP = gettext_noop(
    "The import was interrupted again and again, and nothing was imported. "
    "Split the file, or ask whoever runs the server to look at its log."
)


class Superseded(Exception):
    """The upload was discarded, or its lease ran out and another worker has it."""


def advance_import(pk: str) -> None:
    if upload := _claim(pk):
        with suppress(Superseded), translation.override(upload.language):
            Attempt(upload).run()


def progress_of(upload: OrderImport) -> str:
    return str(cache.get(_progress_key(upload), upload.progress))


def _progress_key(upload: OrderImport) -> str:
    return f"order-import:{upload.pk}:{upload.state}:{upload.attempts}"


@transaction.atomic
def _claim(pk: str) -> OrderImport | None:
    upload = OrderImport.objects.select_for_update().filter(pk=pk, due_at__lte=timezone.now()).first()
    if upload is None:
        return None
    if not upload.is_working:
        upload.delete()
        return None
    upload.attempts += 1
    upload.due_at = timezone.now() + LEASE
    upload.save(update_fields=["attempts", "due_at"])
    return upload


class Attempt:
    def __init__(self, upload: OrderImport) -> None:
        self.upload = upload

    def run(self) -> None:
        try:
            if self.upload.attempts > MAX_ATTEMPTS:
                raise Refused(gettext(GAVE_UP))
            self._work()
        except Refused as refusal:
            self._end(State.REFUSED, problem=mask(str(refusal)), summary={})

    def _work(self) -> None:
        upload = self.upload
        with TemporaryFile() as file:
            for part in upload.parts.order_by("pk").values_list("data", flat=True).iterator(chunk_size=1):
                file.write(part)
            file.seek(0)
            if upload.state == State.IMPORTING:
                import_orders(file, upload, self._report, before_commit=self._imported)
            else:
                summary = preview_orders(file, upload.name, self._report)
                self._update(state=State.READY, summary=asdict(summary), due_at=timezone.now() + KEPT_FOR)

    def _imported(self, summary: Summary) -> None:
        self._end(State.DONE, summary=asdict(replace(summary, examples=[])))

    @transaction.atomic
    def _end(self, state: str, **values: Any) -> None:
        self._update(state=state, due_at=timezone.now() + KEPT_FOR, **values)
        self.upload.parts.all().delete()

    def _report(self, line: str) -> None:
        """Show progress and renew the lease, outside the import's transaction, which nobody else can see."""
        if connection.vendor == "sqlite" and connection.in_atomic_block:
            # Nothing else can write now, or take the lease. The page is served by this same process.
            cache.set(_progress_key(self.upload), line)
        else:
            on_database_thread(self._update, progress=line, due_at=timezone.now() + LEASE).result()

    def _update(self, **values: Any) -> None:
        upload = self.upload
        still_ours = OrderImport.objects.filter(pk=upload.pk, state=upload.state, attempts=upload.attempts)
        if not still_ours.update(**values):
            raise Superseded
