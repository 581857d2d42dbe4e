"""The admin's pages for an import: upload, preview, progress and result."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.functional import lazy
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_htmx.http import HttpResponseClientRefresh

from agents_app.definitions.rewording import reworded
from support.core.errors import Refused
from support.core.sessions import StaffRequest
from support.core.sheets import MAX_FILE_MIB, MIB

from .attempts import progress_of
from .columns import OPTIONAL, REQUIRED
from .models import OrderImport
from .summary import Summary
from .uploads import PERMISSIONS, TOO_LARGE, confirm_import, discard_import, start_import

_may_import = permission_required(PERMISSIONS, raise_exception=True)


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=format_lazy(_("CSV or xlsx, up to {limit} MiB."), limit=MAX_FILE_MIB),
        max_length=255,
        widget=forms.FileInput(
            {
                "accept": ".csv,.tsv,.txt,.xlsx",
                "data-max-bytes": MAX_FILE_MIB * MIB,
                "data-too-large": lazy(reworded, str)(TOO_LARGE),
            }
        ),
    )


@_may_import
def upload_page(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            upload = start_import(form.cleaned_data["file"], by=request.user)
            return redirect("admin:orders_import_status", upload.pk)
        except Refused as refusal:
            form.add_error("file", reworded(str(refusal)))
    earlier = OrderImport.objects.filter(uploaded_by=request.user).defer("summary").order_by("-due_at")
    return _page(request, "upload", form=form, earlier=earlier, required=REQUIRED, optional=OPTIONAL)


@_may_import
def status_page(request: StaffRequest, pk: UUID) -> HttpResponse:
    upload = OrderImport.objects.filter(pk=pk, uploaded_by=request.user).first()
    if upload is None:
        messages.warning(
            request, gettext("That upload is no longer kept. If it was not imported, upload the file again.")
        )
        return redirect("admin:orders_import")
    if request.method == "POST":
        if "confirm" in request.POST:
            confirm_import(pk)
        elif discard_import(pk):
            messages.info(
                request, gettext("%(name)s was deleted, and nothing was imported.") % {"name": upload.name}
            )
            return redirect("admin:orders_import")
        return redirect(request.path)
    summary = Summary(**upload.summary)
    return _page(request, "status", upload=upload, summary=summary, progress=progress_of(upload))


@_may_import
def progress_line(request: StaffRequest, pk: UUID) -> HttpResponse:
    upload = OrderImport.objects.filter(pk=pk, uploaded_by=request.user).first()
    if not (upload and upload.is_working):
        return HttpResponseClientRefresh()
    return render(request, "admin/orders/_progress.html", {"progress": progress_of(upload)})


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    context |= admin.site.each_context(request) | {"title": gettext("Import orders")}
    return render(request, f"admin/orders/{name}.html", context)
