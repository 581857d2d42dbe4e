"""What a new install still needs. Each step is ticked by the state that it asks for, not by hand."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from agents_app.definitions.endpoints import model_status
from agents_app.definitions.models import Team
from support.budgets.models import Budget
from support.desk.presence import OPERATE
from support.knowledge.models import Article
from support.orders.models import Order
from support.refunds.models import MANUAL, Refund, RefundPolicy, Status
from support.turns.models import Turn

from .models import Checklist
from .readings import last_backup


@dataclass(frozen=True)
class SetUpStep:
    title: str
    why: str
    url: str
    """Blank for a step that is taken on the server."""
    is_done: bool


def open_steps() -> list[SetUpStep]:
    """All the steps, or none once the list is closed. Finishing it closes it for good."""
    if Checklist.objects.exists():
        return []
    steps = _steps()
    if not all(step.is_done for step in steps):
        return steps
    close_checklist()
    return []


def close_checklist() -> None:
    Checklist.objects.get_or_create(pk=1)


def reopen_checklist() -> None:
    Checklist.objects.all().delete()


def _steps() -> list[SetUpStep]:
    operators = User.objects.with_perm(OPERATE, include_superusers=False).filter(api_keys=None)
    return [
        SetUpStep(
            _("Connect a language model"),
            _("OpenAI, or any server that speaks its API. Enter its prices too."),
            reverse("admin:definitions_provider_add"),
            model_status() == "connected",
        ),
        SetUpStep(
            _("Publish a team of agents"),
            _("Start from a bundled team, or make your own."),
            reverse("admin:definitions_team_changelist"),
            Team.objects.exclude(live_release=None).exists(),
        ),
        SetUpStep(
            _("Import your orders"),
            _("From a spreadsheet, so that agents can look them up."),
            reverse("admin:orders_order_changelist"),
            Order.objects.exists(),
        ),
        SetUpStep(
            _("Add help articles"),
            _("Agents answer questions about your shop from them."),
            reverse("admin:knowledge_article_changelist"),
            Article.objects.exists(),
        ),
        SetUpStep(
            _("Set a refund policy"),
            _("Until you do, every refund waits for a person."),
            reverse("admin:refunds_refundpolicy_add"),
            RefundPolicy.objects.exists(),
        ),
        SetUpStep(
            _("Connect a payment gateway"),
            _("Set REFUND_GATEWAY, as docs/gateways.md says. Until then, finance pays each refund by hand."),
            "",
            settings.REFUND_GATEWAY != MANUAL or Refund.objects.filter(status=Status.PAID).exists(),
        ),
        SetUpStep(
            _("Set up e-mail"),
            _("Set EMAIL_URL and EMAIL_FROM, for replies to customers who have left, and password resets."),
            "",
            bool(settings.DEFAULT_FROM_EMAIL),
        ),
        SetUpStep(
            _("Make a backup"),
            _("Run “switchboard backup FILE” every day, and keep the files on another machine."),
            "",
            last_backup() is not None,
        ),
        SetUpStep(
            _("Add an operator"),
            _("Give a colleague the role operator, so that someone can take over."),
            reverse("admin:auth_user_changelist"),
            operators.exists(),
        ),
        SetUpStep(
            _("Confirm the budgets"),
            _("They cap what the agents may spend. Save them once they suit you."),
            reverse("admin:budgets_budget_changelist"),
            Budget.current().is_reviewed,
        ),
        SetUpStep(
            _("Try the chat"),
            _("Write as a customer would, and get an agent's answer."),
            reverse("chat:page"),
            Turn.Outcome.ANSWERED in Turn.objects.order_by("-pk").values_list("outcome", flat=True)[:200],
        ),
    ]
