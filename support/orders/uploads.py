"""What staff do to an import in the admin. The file goes into the database, where any worker finds it."""

from datetime import timedelta
from functools import partial
from uuid import UUID

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import get_language, gettext_noop

from support.core.background import wake
from support.core.errors import Refused
from support.core.sheets import MAX_FILE_MIB, MIB

from .models import OrderImport

TASK = "support.orders.tasks.advance"
PERMISSIONS = ("orders.add_order", "orders.change_order")
KEPT_FOR = timedelta(hours=1)
TOO_LARGE = gettext_noop(
    "The file is larger than %(limit)s MiB. Split it, save it as xlsx, or ask whoever runs the server "
    "to use “switchboard orders import”."
) % {"limit": MAX_FILE_MIB}

State = OrderImport.State


def start_import(file: UploadedFile, *, by: User) -> OrderImport:
    if (file.size or 0) > MAX_FILE_MIB * MIB:
        raise Refused(TOO_LARGE)
    with transaction.atomic():
        upload = OrderImport.objects.create(
            name=file.name or "", uploaded_by=by, language=str(get_language())
        )
        while data := file.read(MIB):
            upload.parts.create(data=data)
        transaction.on_commit(partial(wake, TASK, upload.pk))
    return upload


def confirm_import(pk: UUID) -> None:
    """A second call does nothing."""
    ready = OrderImport.objects.filter(pk=pk, state=State.READY)
    if ready.update(
        state=State.IMPORTING, due_at=timezone.now(), attempts=0, progress="", language=get_language()
    ):
        transaction.on_commit(partial(wake, TASK, pk))


def discard_import(pk: UUID) -> bool:
    """Delete it with its file, unless it has been confirmed."""
    with transaction.atomic():
        unconfirmed = OrderImport.objects.select_for_update().filter(state__in=[State.CHECKING, State.READY])
        upload = unconfirmed.filter(pk=pk).first()
        return bool(upload and upload.delete())


def wake_due_imports() -> None:
    for pk in OrderImport.objects.filter(due_at__lte=timezone.now()).values_list("pk", flat=True)[:100]:
        wake(TASK, pk)
