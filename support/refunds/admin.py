from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.records import RecordAdmin
from agents_app.definitions.rewording import reworded
from support.accounts.audited_admin import AuditedAdmin
from support.accounts.singleton_admin import SingletonAdmin
from support.core.forms import MoneyForm
from support.core.money import display_amount
from support.orders.models import Order

from .models import Refund, RefundPolicy, RefundSettings


class RefundPolicyForm(MoneyForm):
    order_limit = forms.DecimalField(label=_("Limit per order"), help_text=_("0 flags every refund."))
    customer_limit = forms.DecimalField(
        label=_("Limit per customer"),
        help_text=_("For the sum of one customer's automatic refunds in 30 days."),
    )
    daily_cap = forms.DecimalField(
        label=_("Daily cap"),
        help_text=_(
            "For the sum of all automatic refunds in this currency in any 24 hours. "
            "It is the most that a day of mistakes can cost."
        ),
    )
    order_states = forms.MultipleChoiceField(
        label=_("Order states that qualify"),
        choices=Order.Status.choices,
        initial=RefundPolicy._meta.get_field("order_states").get_default,
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text=_("A shop has often refunded a cancelled order already."),
    )
    two_approvers_above = forms.DecimalField(
        label=_("Two approvers above"),
        required=False,
        help_text=_(
            "Two different people must approve once an order's refunds add up to more than this. "
            "Empty if one is always enough."
        ),
    )


@admin.register(RefundPolicy)
class RefundPolicyAdmin(AuditedAdmin):
    audit_as = "policy"
    form = RefundPolicyForm
    fieldsets = [
        (None, {"fields": ["currency"]}),
        (
            _("Without a person"),
            {
                "description": _(
                    "A refund outside any of these is flagged for an approver. It is not refused."
                ),
                "fields": ["order_limit", "customer_limit", "daily_cap", "return_days", "order_states"],
            },
        ),
        (_("Approval"), {"fields": ["two_approvers_above"]}),
    ]
    list_display = ["currency", "per_order", "per_customer", "per_day", "return_days", "two_approvers"]
    ordering = ["currency"]

    @admin.display(description=_("per order"))
    def per_order(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.order_limit, policy)

    @admin.display(description=_("per customer"))
    def per_customer(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.customer_limit, policy)

    @admin.display(description=_("per day"))
    def per_day(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.daily_cap, policy)

    @admin.display(description=_("two approvers above"))
    def two_approvers(self, policy: RefundPolicy) -> str | None:
        return _shown(policy.two_approvers_above, policy)


def _shown(amount: int | None, policy: RefundPolicy) -> str | None:
    return None if amount is None else display_amount(amount, policy.currency)


class RefundSettingsForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "is_paused" in self.fields:
            self.fields["is_paused"].show_hidden_initial = True

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if not self.errors and data["remind_after_hours"] >= 24 * data["expire_after_days"]:
            self.add_error(
                "remind_after_hours", gettext("A request would expire before anyone was reminded of it.")
            )
        if "is_paused" not in self.changed_data:  # A form drawn before a colleague's pause must not undo it.
            data["is_paused"] = self.instance.is_paused
        elif self.instance.restored_from and not data.get("is_paused"):
            self.add_error(
                "is_paused",
                gettext("A backup has been restored. Resume payouts in the console, under Ledger."),
            )
        return data


@admin.register(RefundSettings)
class RefundSettingsAdmin(SingletonAdmin):
    audit_as = "refund_settings"
    form = RefundSettingsForm
    fieldsets = [
        (None, {"fields": ["is_paused", "gateway"]}),
        (
            _("Waiting requests"),
            {
                "description": _("A change applies to requests made from now on."),
                "fields": ["remind_after_hours", "expire_after_days", "mail"],
            },
        ),
    ]
    readonly_fields = ["gateway", "mail"]

    @admin.display(description=_("gateway"))
    def gateway(self, row: RefundSettings) -> str:
        return gettext("%(gateway)s. The variable REFUND_GATEWAY chooses it.") % {
            "gateway": settings.REFUND_GATEWAY.title()
        }

    @admin.display(description=_("mail"))
    def mail(self, row: RefundSettings) -> str:
        if settings.DEFAULT_FROM_EMAIL:
            return gettext("From %(address)s, to each approver who has an e-mail address.") % {
                "address": settings.DEFAULT_FROM_EMAIL
            }
        return gettext("Not set up, so nobody is reminded. Set the variables EMAIL_URL and EMAIL_FROM.")


@admin.register(Refund)
class RefundAdmin(RecordAdmin):
    list_display = ("created_at", "order", "sum", "status", "decided_by", "reference")
    list_filter = ["status", "created_at"]
    list_select_related = ["order", "approval__decided_by", "approval__first_approver"]
    search_fields = ["order__number", "reference"]
    search_help_text = _("By order ID or payout reference. The console's Ledger exports and reconciles.")
    ordering = ["-created_at"]
    fields = (
        *("id", *list_display, "moved_at", "gateway", "payment_ref", "trouble"),
        *("raised_by", "reason", "flags", "note", "conversation"),
    )

    @admin.display(description=_("amount"))
    def sum(self, refund: Refund) -> str:
        return refund.amount_text

    @admin.display(description=_("decided by"))
    def decided_by(self, refund: Refund) -> str:
        if refund.approval is None:
            return gettext("Policy")
        return gettext(" and ").join(map(str, refund.approval.approvers)) or str(
            refund.approval.decided_by or ""
        )

    @admin.display(description=_("flags"))
    def flags(self, refund: Refund) -> str:
        return "\n".join(map(reworded, refund.approval.reasons)) if refund.approval else ""

    @admin.display(description=_("note"))
    def note(self, refund: Refund) -> str:
        return refund.approval.note if refund.approval else ""

    @admin.display(description=_("problem"))
    def trouble(self, refund: Refund) -> str:
        return reworded(refund.problem) or self.get_empty_value_display()
