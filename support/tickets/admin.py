from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from agents_app.definitions.admin.records import RecordAdmin

from .models import Ticket


@admin.register(Ticket)
class TicketAdmin(RecordAdmin):
    list_display = ["__str__", "created_at", "customer", "priority", "is_done", "task"]
    list_filter = ["is_done", "priority", "created_at"]
    list_select_related = ["conversation__customer"]
    search_fields = [
        *("=id", "summary", "note"),
        *(f"conversation__customer__{name}" for name in ("name", "email", "external_id")),
    ]
    search_help_text = _("Search by number, summary, note or customer.")
    ordering = ["-id"]
    show_full_result_count = False
    fields = (
        *("summary", "priority", "conversation", "author", "created_at"),
        *("is_done", "closed_by", "closed_at", "note", "console"),
    )

    @admin.display(description=_("customer"))
    def customer(self, ticket: Ticket) -> str:
        return str(ticket.conversation.customer)

    @admin.display(description=_("summary"))
    def task(self, ticket: Ticket) -> str:
        return Truncator(ticket.summary).chars(80)

    @admin.display(description=_("console"))
    def console(self, ticket: Ticket) -> str:
        url = reverse("console:tickets", args=[ticket.status, ticket.pk])
        return format_html('<a href="{}">{}</a>', url, _("Open in the console"))
