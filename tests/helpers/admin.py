"""Use the admin's forms as a browser would."""

from django.contrib import admin

from agents_app.definitions.actions import import_team
from support.accounts.singleton_admin import SingletonAdmin
from support.approvals.models import ApproverLimit
from support.connectors.models import HttpTool
from support.conversations.models import Conversation, Tag
from support.desk.models import CannedReply
from support.knowledge.models import Article
from support.tickets.models import Ticket
from support.webhooks.models import Endpoint
from tests.evals.helpers import add_case, played

from .teams import EVERY_PART


def add_one_of_everything(desk):
    desk.request_refund(800)
    desk.api("shop")
    import_team(EVERY_PART)
    Article.objects.create(title="Returns", body="Within 30 days.")
    Ticket.objects.create(
        conversation=Conversation.objects.get(), request_seq=1, written_seq=1, summary="Exchange it"
    )
    ApproverLimit.objects.create(approver=desk.olga, currency="USD", amount=100)
    CannedReply.objects.create(shortcut="hi", text="Hello")
    Tag.objects.create(name="vip")
    HttpTool.objects.create(name="track", description="Track it.", url=desk.url)
    endpoint = Endpoint.objects.create(name="Shop", url="http://127.0.0.1/hooks", is_paused=True)
    endpoint.deliveries.create(topic="webhook.test")
    case = add_case(desk.team, "Do my homework", blocked=True)
    played(case.team)
    for model, model_admin in admin.site._registry.items():
        if isinstance(model_admin, SingletonAdmin):
            model.objects.get_or_create(pk=1)


def form_data(client, path):
    return filled_in(client.get(path))


def filled_in(response):
    context = response.context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    return {field.html_name: field.value() for form in forms for field in form if field.value() is not None}


def page_of(row, view="change"):
    return f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/{view}/"


def submit(client, row, button="_save", **changes):
    return _post(client, page_of(row), changes | {button: "1"})


def add(client, kind, team, /, **fields):
    return _post(client, f"/admin/definitions/{kind}/add/?team={team.pk}", fields)


def _post(client, path, changes):
    return client.post(path, form_data(client, path) | changes, follow=True)


def errors_of(response):
    form = response.context.get("adminform")
    return {name: " ".join(messages) for name, messages in form.form.errors.items()} if form else {}
