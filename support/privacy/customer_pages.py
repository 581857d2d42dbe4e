"""The customer's page in the admin, with export and erasure."""

from collections.abc import Mapping
from tempfile import TemporaryFile
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from agents_app.definitions.rewording import reworded
from support.conversations.admin import CustomerAdmin
from support.conversations.models import Customer
from support.core.errors import Refused
from support.core.sessions import StaffRequest

from .erasing import IN_FLIGHT, erase_customer
from .exporting import export_customer
from .holdings import Holdings

_LABELS = {
    "conversations": _("Conversations"),
    "photos": _("Photos"),
    "cases": _("Test cases"),
    "orders": _("Orders"),
    "refunds": _("Refunds"),
    "customers": _("Customers and guests"),
    "guests": _("Visits as a guest"),
}


def labelled(counts: Mapping[str, int]) -> list[tuple[str, str]]:
    return [(str(label), f"{counts[name]:,}") for name, label in _LABELS.items() if name in counts]


class CustomerPrivacyAdmin(CustomerAdmin):
    change_form_template = "admin/privacy/customer.html"

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("<int:pk>/export/", guarded(require_POST(self.export)), name="privacy_export_customer"),
            path("<int:pk>/erase/", guarded(self.erase), name="privacy_erase_customer"),
            *super().get_urls(),
        ]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # Erasure has its place.

    def export(self, request: StaffRequest, pk: int) -> HttpResponseBase:
        customer = _customer(request, pk, "privacy.export_customer")
        file = TemporaryFile()  # noqa: SIM115 - The response closes it.
        try:
            export_customer(customer, file, by=request.user)
        except Refused as refusal:
            file.close()
            self.message_user(request, str(refusal), "error")
            return redirect("admin:conversations_customer_change", pk)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"customer-{pk}.zip")

    def erase(self, request: StaffRequest, pk: int) -> HttpResponse:
        customer, problem = _customer(request, pk, "privacy.erase_customer"), ""
        if request.POST.get("is_sure"):
            try:
                erase_customer(customer, by=request.user)
            except Refused as refusal:
                problem = str(refusal)
            else:
                self.message_user(request, gettext("The customer has been erased."), "success")
                return redirect("admin:conversations_customer_changelist")
        holdings = Holdings.of(customer)
        is_in_flight = holdings.has_work_in_flight()
        context: dict[str, Any] = {
            "title": gettext("Erase %(customer)s") % {"customer": customer},
            "customer": customer,
            "counts": labelled(holdings.counts()),
            "is_in_flight": is_in_flight,
            "problem": reworded(IN_FLIGHT if is_in_flight else problem),
        }
        return render(request, "admin/privacy/erase.html", self.admin_site.each_context(request) | context)


def _customer(request: StaffRequest, pk: int, permission: str) -> Customer:
    if not request.user.has_perm(permission):
        raise PermissionDenied
    return get_object_or_404(Customer, pk=pk)
