"""Each role is a Django group with a fixed set of permissions."""

from typing import Any

from django.contrib.auth.models import Group, Permission


def _editing(app: str, *models: str) -> list[str]:
    return [f"{app}.{verb}_{model}" for model in models for verb in ("view", "add", "change", "delete")]


_READING = [
    "conversations.view_conversation",
    "conversations.view_customer",
    "orders.view_order",
    "tickets.view_ticket",
    "knowledge.view_article",
]

ROLES = {
    "editor": [
        *_editing("definitions", "team", "contextfield", "agent", "handoff", "consultation", "route", "rule"),
        *_editing("knowledge", "article"),
        *_editing("desk", "cannedreply"),
        *_editing("evals", "case"),
        "evals.add_run",
        "evals.view_run",
        "review.view_dashboard",
        "definitions.publish_team",
        "definitions.view_release",
        "definitions.view_provider",
        "connectors.view_httptool",
    ],
    "operator": [
        *_READING,
        *_editing("desk", "cannedreply"),
        *_editing("conversations", "tag"),
        "conversations.operate_conversation",
        "desk.pause_agents",
        "tickets.close_ticket",
        "refunds.view_refund",
        "refunds.raise_refund",
    ],
    "approver": [
        *_READING,
        "approvals.decide_approval",
        "refunds.view_refund",
        "refunds.raise_refund",
        "refunds.record_payout",
        "refunds.pause_refunds",
    ],
    "reviewer": [
        *_READING,
        "conversations.revise_message",
        "refunds.view_refund",
        "definitions.view_release",
        *_editing("evals", "case"),
        "evals.view_run",
        "review.review_conversation",
        "review.export_transcripts",
        "review.view_dashboard",
    ],
    "shop": ["conversations.open_conversation", "orders.add_order", "orders.change_order"],
    "privacy": ["conversations.view_customer", "privacy.export_customer", "privacy.erase_customer"],
    "monitor": ["monitoring.view_status"],
}


def sync_roles(**_: Any) -> None:
    permissions = {
        f"{app}.{codename}": pk
        for pk, app, codename in Permission.objects.values_list("pk", "content_type__app_label", "codename")
    }
    for role, names in ROLES.items():
        group, _created = Group.objects.get_or_create(name=role)
        group.permissions.set([permissions[name] for name in names if name in permissions])
