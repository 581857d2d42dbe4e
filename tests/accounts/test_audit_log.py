import re
from importlib import import_module
from io import StringIO

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.test.utils import CaptureQueriesContext

from agents_app.definitions.models import Provider
from support.accounts.actions import account_for_key, audit
from support.accounts.audited_admin import LoggedAdmin
from support.accounts.models import ApiKey, AuditEntry
from tests.helpers.admin import page_of, submit
from tests.helpers.desk import everything_stored
from tests.webhooks.receiver import shown_secret

LOG, KEYS = "/admin/accounts/auditentry/", "/admin/accounts/apikey/"


def logged():
    return [(entry.who, entry.action, entry.details) for entry in AuditEntry.objects.order_by("pk")]


def test_the_database_refuses_to_change_the_log(transactional_db, admin_user):
    audit("user.greeted", admin_user, actor=None)
    copy = (
        "(id, at, action, subject, details) SELECT id, at, 'other', subject, details FROM accounts_auditentry"
    )
    for statement in (
        "UPDATE accounts_auditentry SET action = 'other'",
        "DELETE FROM accounts_auditentry",
        f"INSERT OR REPLACE INTO accounts_auditentry {copy}"
        if connection.vendor == "sqlite"
        else "TRUNCATE accounts_auditentry",
    ):
        with pytest.raises(DatabaseError, match="audit log cannot be changed"), connection.cursor() as cursor:
            cursor.execute(statement)
    assert logged() == [("Switchboard", "user.greeted", {})]


def test_the_admin_writes_one_log_without_secrets_or_customers(desk, admin_client, admin_user):
    assert all(isinstance(each, LoggedAdmin) for each in admin.site._registry.values())
    LogEntry.objects.log_actions(admin_user.pk, [desk.cleo], 2, [{"changed": {"fields": ["Name"]}}])
    import_module("support.accounts.migrations.0004_seal_the_log").merge_the_admins_log(apps, None)
    password = dict.fromkeys(("password1", "password2"), "hunter2-SECRET")
    admin_client.post("/admin/auth/user/add/", {"username": "ida", "usable_password": "true", **password})
    ida = User.objects.get(username="ida")
    joined = {"date_joined_0": "2026-01-01", "date_joined_1": "10:00"}
    roles = {"groups": Group.objects.get(name="approver").pk}
    admin_client.post(
        page_of(ida), {"username": "伊达", "is_staff": "on", "is_active": "on", **joined, **roles}
    )
    submit(admin_client, Provider.objects.get(), api_key="sk-SECRET", timeout=9)
    submit(admin_client, desk.cleo, name="Cleo SECRET")
    everyone = {"action": "delete_selected", "post": "yes", "_selected_action": [ida.pk]}
    admin_client.post("/admin/auth/user/", everyone)

    entries = [
        (action, details) for who, action, details in logged() if not action.startswith(("login", "release"))
    ]
    assert [action for action, _ in entries] == [
        *("customer.changed", "user.added", "user.changed"),
        *("provider.changed", "customer.changed", "user.deleted"),
    ]
    assert (entries[2][1]["set"], entries[2][1]["was"]) == ({"is_staff": True, "groups": ["approver"]}, "ida")
    assert entries[3][1] == {"of": "main", "fields": ["api_key", "timeout"], "set": {"timeout": "9.0"}}
    assert not re.search("SECRET|Cleo", str(entries))
    assert not LogEntry.objects.exists()
    assert admin_client.get(page_of(desk.cleo, "history")).text.count("customer.changed") == 2

    assert f"{len(logged())} entries" in admin_client.get(LOG).text

    def found(**query):
        return admin_client.get(LOG, query).context["cl"].result_count

    assert [found(q="伊达"), found(q="ADMIN provider"), found(q="%"), found(topic="customer")] == [2, 1, 0, 2]
    assert found(subject=f"provider {Provider.objects.get().pk}", actor__id__exact=admin_user.pk) == 1


def test_a_key_is_made_rotated_and_revoked_in_the_admin_and_by_command(transactional_db, admin_client):
    def command(*words):
        call_command("apikey", *words, stdout=(out := StringIO()))
        return out.getvalue().strip()

    first = shown_secret(made := admin_client.post(f"{KEYS}add/", {"name": "store", "roles": ["shop"]}))
    assert "no-store" in made["Cache-Control"]
    assert "already exists" in admin_client.post(f"{KEYS}add/", {"name": "store", "roles": ["editor"]}).text
    store, person = User.objects.get(username="store"), User.objects.get(username="admin")
    assert shown_secret(admin_client.post(f"{KEYS}add/", {"account": person.pk})) is None
    with pytest.raises(CommandError, match="Service accounts here: store"):
        command("add", "admin")
    second, third = (
        shown_secret(admin_client.post(f"{KEYS}add/", {"account": store.pk})),
        command("add", "store"),
    )
    with CaptureQueriesContext(connection) as queries:
        assert [account_for_key(first)[0] for _ in range(3)] == [store] * 3
    assert len(queries) == 4  # Its use is written once a minute.
    assert re.findall("last used|never used", command("list")) == ["last used", "never used", "never used"]

    admin_client.post(page_of(ApiKey.objects.get(prefix=first[:9]), "delete"), {"post": "yes"})
    command("revoke", third[:9])
    assert [bool(account_for_key(key)) for key in (first, second, third)] == [False, True, False]
    assert second not in everything_stored() + admin_client.get(KEYS).text
    assert [(who, action[7:]) for who, action, _ in logged() if action.startswith("apikey.")] == [
        *[("admin", "created")] * 2,
        *(("Switchboard", "created"), ("admin", "revoked"), ("Switchboard", "revoked")),
    ]
