"""A case's orders as a group of inputs each."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from support.orders.models import Order

from ..notation import refunds_as_text, refunds_in
from ..script import MAX_ORDERS, CaseOrder

EMPTY_ORDERS = 3
INPUTS = {
    "number": (_("order ID"), "ORD-1"),
    "total": (_("total"), "299.00"),
    "currency": (_("currency"), "USD"),
    "status": (_("status"), ""),
    "placed_days_ago": (_("placed, days ago"), "5"),
    "delivered_days_ago": (_("delivered, days ago"), ""),
    "due_in_days": (_("expected in, days"), ""),
    "items": (Order._meta.get_field("items").verbose_name, ""),
    "carrier": (_("carrier"), ""),
    "tracking_number": (_("tracking number"), ""),
    "refunded": (_("refunded by the shop"), "0"),
    "refunds": (_("earlier refunds"), "20 paid 3 days ago"),
}
_USUAL_STATUS = CaseOrder.model_fields["status"].default


class OrdersWidget(forms.Widget):
    use_fieldset = True

    def id_for_label(self, id_: str) -> str:
        return ""

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[dict[str, str]]:
        rows = (
            {key: value for key in INPUTS if (value := data.get(f"{name}-{index}-{key}", "").strip())}
            for index in range(MAX_ORDERS)
            if f"{name}-{index}-remove" not in data
        )
        return [row for row in rows if row.keys() - {"status"}]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows: list[dict[str, Any]] = [*(value or ()), *[{}] * EMPTY_ORDERS][:MAX_ORDERS]
        orders = [
            {
                "number": row.get("number"),
                "is_empty": not row,
                "status": row.get("status", _USUAL_STATUS),
                "inputs": [
                    (key, label, example, row.get(key, "")) for key, (label, example) in INPUTS.items()
                ],
            }
            for row in rows
        ]
        return render_to_string(
            "admin/evals/_orders.html", {"name": name, "orders": orders, "statuses": Order.Status.choices}
        )


class OrdersField(forms.Field):
    widget = OrdersWidget

    def prepare_value(self, value: Any) -> list[dict[str, Any]]:
        return [
            row | {"refunds": refunds_as_text(row["refunds"])}
            if isinstance(row.get("refunds"), list)
            else row
            for row in value or ()
        ]

    def clean(self, value: Any) -> list[dict[str, Any]]:
        try:
            return [row | {"refunds": refunds_in(row.get("refunds", ""))} for row in value]
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def has_changed(self, initial: Any, data: Any) -> bool:
        before = [{key: str(value) for key, value in row.items()} for row in self.prepare_value(initial)]
        return [{"status": _USUAL_STATUS} | row for row in before] != data  # type: ignore[no-any-return]
