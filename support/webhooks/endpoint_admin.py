from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from agents_app.definitions.rewording import reworded
from agents_app.definitions.secrets import decrypt, encrypt
from support.accounts.access import require
from support.accounts.shown_once import show_once
from support.core.errors import Refused

from . import actions
from .forms import EndpointForm
from .models import Delivery, Endpoint

MAY_CHANGE = "webhooks.change_endpoint"
_PAGE = "admin:webhooks_endpoint_change"


def badge(tone: str, text: str) -> str:
    return format_html('<span class="state {}">{}</span>', tone, text)


class EndpointAdmin(admin.ModelAdmin):
    form = EndpointForm
    address_field = "address"
    list_display = ["name", "url", "health", "waiting", "log"]
    ordering = ["name"]
    actions = None
    change_form_template = "admin/webhooks/endpoint.html"
    change_list_template = "admin/webhooks/endpoints.html"

    class Media:
        css = {"all": ["switchboard/integrations.css"]}

    def get_fields(self, request: HttpRequest, obj: Endpoint | None = None) -> Any:
        address = "url" if obj and not self.has_change_permission(request, obj) else "address"
        return ["name", "format", address, "events", "language", "is_paused"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Endpoint]:
        due = Delivery.objects.filter(endpoint=OuterRef("pk"), due_at__isnull=False).values("endpoint")
        return Endpoint.objects.annotate(pending=Subquery(due.annotate(count=Count("*")).values("count")))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its log goes with it, and may be too long to list."""
        counts = {Delivery._meta.verbose_name_plural: Delivery.objects.filter(endpoint__in=objs).count()}
        return [str(endpoint) for endpoint in objs], counts, set(), []

    @admin.display(description=_("status"))
    def health(self, endpoint: Endpoint) -> str:
        if endpoint.is_paused:
            return badge("warn", pgettext("webhook", "Paused"))
        if endpoint.failing_since:
            return badge("bad", pgettext("webhook", "Failing"))
        return badge("good", pgettext("webhook", "Active"))

    @admin.display(description=Delivery.State.PENDING.label)
    def waiting(self, endpoint: Any) -> int:
        return int(endpoint.pending or 0)

    @admin.display(description=Delivery._meta.verbose_name_plural)
    def log(self, endpoint: Endpoint) -> str:
        url = reverse("admin:webhooks_delivery_changelist", query={"endpoint__id__exact": endpoint.pk})
        return format_html('<a href="{}">{}</a>', url, gettext("Delivery log"))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if endpoint := context["original"]:
            context["rotation"] = actions.rotation_of(endpoint)
            context["overlap_until"] = endpoint.is_overlapping and endpoint.previous_until
            failed = endpoint.deliveries.exclude(state=Delivery.State.DELIVERED).exclude(attempts=[])
            if endpoint.failing_since and (latest := failed.order_by("pk").last()):
                context["problem"] = reworded(latest.attempts[-1]["problem"])
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Endpoint, form: Any, change: bool) -> None:
        if change:  # Only what the form has, so that a worker's lease and a new secret stay.
            has_new_secret = not obj.is_signed and form.cleaned_data["address"]
            fields = ["name", "url", "events", "language", "is_paused"]
            obj.save(update_fields=[*fields, "secret"] if has_new_secret else fields)
        else:
            obj.secret = obj.secret or encrypt(actions.new_secret())
            obj.save()

    def response_add(
        self, request: HttpRequest, obj: Endpoint, post_url_continue: Any = None
    ) -> HttpResponse:
        if obj.is_signed:
            advice = gettext("Your receiver checks each request with it, using a Standard Webhooks library.")
            return self._show(request, obj.pk, decrypt(obj.secret), advice)
        messages.success(request, gettext("Saved. Send a test to see that notices arrive."))
        return redirect(_PAGE, obj.pk)

    def _show(self, request: HttpRequest, pk: int, secret: str, advice: str) -> HttpResponse:
        title, then = gettext("The signing secret"), reverse(_PAGE, args=[pk])
        return show_once(request, self, secret, title=title, advice=advice, then=then)

    def get_urls(self) -> list[URLPattern]:
        return [
            path("<int:pk>/test/", self.admin_site.admin_view(self.test), name="webhooks_test"),
            path("<int:pk>/rotate/", self.admin_site.admin_view(self.rotate), name="webhooks_rotate"),
            *super().get_urls(),
        ]

    @method_decorator(require_POST)
    def test(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request, MAY_CHANGE)
        attempt = actions.send_test(get_object_or_404(Endpoint, pk=pk))
        if attempt.problem:
            failure = gettext("The test was not delivered. %(cause)s") % {"cause": reworded(attempt.problem)}
            messages.error(request, failure)
        else:
            messages.success(
                request, gettext("The test was delivered: HTTP %(status)s in %(ms)s ms.") % vars(attempt)
            )
        return redirect(_PAGE, pk)

    @method_decorator(require_POST)
    def rotate(self, request: HttpRequest, pk: int) -> HttpResponse:
        user = require(request, MAY_CHANGE)
        endpoint = get_object_or_404(Endpoint, pk=pk, format=Endpoint.Format.STANDARD)
        try:
            secret = actions.rotate_secret(endpoint.pk, by=user, seen=request.POST.get("seen", ""))
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(_PAGE, pk)
        advice = gettext("For 24 hours each request is signed with the old secret too. Change over by then.")
        return self._show(request, pk, secret, advice)
