from typing import cast

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from support.accounts.access import require

from .actions import send_traces_again
from .checklist import close_checklist, open_steps, reopen_checklist
from .checks import providers, run_checks
from .checks.base import Level
from .models import MAY_VIEW, Checklist, Worker


def status(request: HttpRequest) -> HttpResponse:
    require(request, MAY_VIEW)
    records = providers.records()
    checks = sorted(run_checks(records), key=lambda check: -max(check.level, Level.GOOD))  # The worst first.
    context = admin.site.each_context(request) | {
        "title": _("System status"),
        "checks": checks,
        "problems": [check for check in checks if check.needs_attention],
        "worst": checks[0],
        "workers": Worker.objects.order_by("host", "started_at"),
        "providers": records,
        "recent_turns": providers.RECENT_TURNS,
        "is_checklist_closed": Checklist.objects.exists(),
    }
    return render(request, "admin/monitoring/status.html", context)


@require_POST
def resend_traces(request: HttpRequest) -> HttpResponse:
    send_traces_again(by=_administrator(request))
    messages.success(request, _("The traces will be sent again in a moment."))
    return redirect("monitoring:status")


@require_POST
def set_checklist(request: HttpRequest) -> HttpResponse:
    _administrator(request)
    if "show" not in request.POST:
        close_checklist()
        messages.success(request, _("The checklist is hidden. The status page can bring it back."))
    else:
        reopen_checklist()
        if not open_steps():
            messages.success(request, _("Every step of the set-up is done."))
    return redirect("admin:index")


def _administrator(request: HttpRequest) -> User:
    if not (user := cast(User, request.user)).is_superuser:
        raise PermissionDenied
    return user
