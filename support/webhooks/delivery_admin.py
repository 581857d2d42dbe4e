import json
from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from agents_app.definitions.admin.records import RecordAdmin
from agents_app.definitions.rewording import reworded
from support.accounts.access import require
from support.accounts.log_admin import NewestOnly

from . import actions
from .endpoint_admin import MAY_CHANGE, badge
from .models import Delivery
from .payloads import WITH_SUBJECTS, body_of

_TONES = {Delivery.State.DELIVERED: "good", Delivery.State.FAILED: "bad"}


class DeliveryAdmin(RecordAdmin):
    list_display = ["created_at", "outcome", "topic", "endpoint", "last_answer"]
    list_filter = ["state", "endpoint"]
    list_select_related = ["endpoint"]
    ordering = ["-pk"]
    sortable_by = ()
    actions = ["resend"]
    paginator = NewestOnly
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    change_list_template = "admin/webhooks/deliveries.html"

    class Media:
        css = {"all": ["switchboard/integrations.css"]}

    def has_resend_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MAY_CHANGE)

    @admin.action(description=_("Send again"), permissions=["resend"])
    def resend(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        count = actions.resend(deliveries, by=require(request, MAY_CHANGE))
        news = ngettext(
            "%(count)s delivery will be sent again.", "%(count)s deliveries will be sent again.", count
        )
        messages.success(request, news % {"count": count})

    @admin.display(description=_("status"))
    def outcome(self, delivery: Delivery) -> str:
        tone = _TONES.get(Delivery.State(delivery.state), "warn" if delivery.failures else "")
        return badge(tone, delivery.get_state_display())

    @admin.display(description="HTTP")
    def last_answer(self, delivery: Delivery) -> int | None:
        return delivery.attempts[-1]["status"] if delivery.attempts else None

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        delivery = get_object_or_404(WITH_SUBJECTS, pk=object_id[:18] if object_id.isdecimal() else 0)
        if request.method == "POST":
            self.resend(request, Delivery.objects.filter(pk=delivery.pk))
            return redirect(request.path)
        context = self.admin_site.each_context(request) | {
            "title": delivery.topic,
            "opts": self.opts,
            "delivery": delivery,
            "outcome": self.outcome(delivery),
            "may_resend": self.has_resend_permission(request),
            "attempts": [
                {"at": datetime.fromisoformat(each["at"]), "ms": each["ms"], "answer": _answer(each)}
                for each in delivery.attempts
            ],
        }
        if request.user.has_perm("conversations.view_conversation"):
            context["body"] = json.dumps(json.loads(body_of(delivery)), indent=2, ensure_ascii=False)
        return TemplateResponse(request, "admin/webhooks/delivery.html", context)


def _answer(attempt: dict[str, Any]) -> str:
    return reworded(attempt["problem"]) if attempt["problem"] else f"HTTP {attempt['status']}"
