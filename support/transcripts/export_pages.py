"""Export the list's filter: a page that shows progress, and the download that it starts."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django_htmx.http import HTMX_STOP_POLLING

from agents_app.definitions.admin.records import RecordAdmin
from support.core.errors import Refused
from support.review.downloads import download, has_stopped, prepare_export
from support.review.exporting import CONTENT_TYPES
from support.review.filters import Filter
from support.review.models import Export

from .common import reader

EXPORT = "review.export_transcripts"


class ExportPages(RecordAdmin):
    def get_urls(self) -> list[Any]:
        guarded = self.admin_site.admin_view
        return [
            path("export/", guarded(_start), name="review_export"),
            path("export/<uuid:pk>/", guarded(self.progress_view), name="review_export_progress"),
            path("export/<uuid:pk>/file/", guarded(_file), name="review_export_file"),
            *super().get_urls(),
        ]

    def progress_view(self, request: HttpRequest, pk: UUID) -> HttpResponse:
        export = _own_export(request, pk)
        context = {"export": export, "has_stopped": has_stopped(export), "query": request.GET.urlencode()}
        if "HX-Request" in request.headers:
            status = HTMX_STOP_POLLING if export.state in (Export.State.DONE, Export.State.STOPPED) else 200
            return render(request, "admin/review/_progress.html", context, status=status)
        context |= self.admin_site.each_context(request) | {"title": _("Export transcripts")}
        return render(request, "admin/review/export.html", context)


def _own_export(request: HttpRequest, pk: UUID) -> Export:
    return get_object_or_404(Export, pk=pk, asked_by=reader(request, EXPORT))


def _start(request: HttpRequest) -> HttpResponse:
    user, form = reader(request, EXPORT), request.POST.get("format", "")
    try:
        if form not in CONTENT_TYPES:
            raise Refused(_("Choose a format under Export."))
        export = prepare_export(Filter(request.GET), form, by=user)
    except Refused as refusal:
        return _back_to_the_list(request, refusal)
    return redirect(f"{reverse('admin:review_export_progress', args=[export.pk])}?{request.GET.urlencode()}")


def _file(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    export = _own_export(request, pk)
    try:
        chunks = download(export, Filter(request.GET))
    except Refused as refusal:
        return _back_to_the_list(request, refusal)
    name = f"transcripts-{timezone.now():%Y-%m-%d}.{export.format}"
    headers = {"Content-Disposition": content_disposition_header(True, name) or "", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(chunks, content_type=CONTENT_TYPES[export.format], headers=headers)


def _back_to_the_list(request: HttpRequest, refusal: Refused) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect(f"{reverse('admin:conversations_conversation_changelist')}?{request.GET.urlencode()}")
