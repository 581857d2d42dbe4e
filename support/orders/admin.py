from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from support.accounts.widgets import NAMED_DATE_BOXES
from support.conversations.models import Customer
from support.core.errors import Refused
from support.core.forms import MoneyForm
from support.core.money import display_amount

from . import import_views
from .changes import plan_changes
from .columns import COLUMNS, OrderRow
from .entries import Entry
from .items import mask_items
from .models import Order


class OrderForm(MoneyForm):
    total = forms.DecimalField(label=_("Total"), min_value=0)
    refunded = forms.DecimalField(label=_("Refunded by the shop"), min_value=0, initial=0)

    def clean_customer(self) -> Customer:
        customer: Customer = self.cleaned_data["customer"]
        if not customer.external_id:
            raise forms.ValidationError(
                gettext("An anonymous visitor cannot have orders. Choose a customer with an ID.")
            )
        return customer

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        if self.errors:
            return data
        number = data.get("number", self.instance.number)
        data["items"] = mask_items(data["items"], number, data["tracking_number"], data["payment_ref"])
        order = OrderRow(number, data["customer"].external_id, *(data[name] for name in COLUMNS[2:]))
        try:
            plan_changes(
                [Entry(order, frozenset())], lock=True
            )  # The admin validates and saves in one transaction.
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return data


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    form = OrderForm
    formfield_overrides = NAMED_DATE_BOXES
    autocomplete_fields = ["customer"]
    fieldsets = [
        (None, {"fields": ["number", "customer", "email", "status", "placed_at", "items"]}),
        (pgettext_lazy("order", "Payment"), {"fields": ["currency", "total", "refunded", "payment_ref"]}),
        (
            pgettext_lazy("order", "Delivery"),
            {"fields": ["carrier", "tracking_number", "eta", "delivered_at"]},
        ),
    ]
    list_display = ["number", "customer", "status", "shown_total", "shown_refunded", "placed_at"]
    list_filter = ["status"]
    list_select_related = ["customer"]
    ordering = ["-placed_at"]
    search_fields = [
        *("number", "tracking_number", "email"),
        *("customer__external_id", "customer__name", "customer__email"),
    ]
    search_help_text = _("By order ID, tracking number, or the customer's ID, name or email.")

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("import/", guard(import_views.upload_page), name="orders_import"),
            path("import/<uuid:pk>/", guard(import_views.status_page), name="orders_import_status"),
            path(
                "import/<uuid:pk>/progress/", guard(import_views.progress_line), name="orders_import_progress"
            ),
            *super().get_urls(),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Order | None = None) -> list[str]:
        # Under a new ID, the next import would bring the order back with its whole balance.
        return ["number"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Order | None = None) -> Any:
        if not obj or self.has_change_permission(request, obj):
            return self.fieldsets
        # Without the form, the admin would show minor units.
        shown = {"total": "shown_total", "refunded": "shown_refunded"}
        return [
            (title, {"fields": [shown.get(str(name), name) for name in options["fields"]]})
            for title, options in self.fieldsets or ()
        ]

    @admin.display(description=_("total"))
    def shown_total(self, order: Order) -> str:
        return order.total_text

    @admin.display(description=_("refunded by the shop"))
    def shown_refunded(self, order: Order) -> str:
        return display_amount(order.refunded, order.currency)
