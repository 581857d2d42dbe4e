import json
from typing import Any

from django.db import migrations

from support.accounts.sealing import seal, unseal

VERBS = {1: "added", 2: "changed", 3: "deleted"}


def changed_fields(message: str) -> list[str]:
    try:
        return [name for part in json.loads(message) for name in part.get("changed", {}).get("fields", ())]
    except ValueError:
        return []


def merge_the_admins_log(apps: Any, schema_editor: Any) -> None:
    """Without the names of the objects, which may be customers'."""
    AuditEntry, LogEntry = apps.get_model("accounts.AuditEntry"), apps.get_model("admin.LogEntry")
    entries = []
    for old in LogEntry.objects.select_related("content_type").order_by("pk"):
        model = old.content_type.model if old.content_type else "object"
        fields = changed_fields(old.change_message)
        entries.append(
            AuditEntry(
                at=old.action_time,
                actor_id=old.user_id,
                action=f"{model}.{VERBS[old.action_flag]}",
                subject=f"{model} {old.object_id}"[:100],
                details={"fields": fields} if fields else {},
            )
        )
    AuditEntry.objects.bulk_create(entries, 500)
    LogEntry.objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_keys_and_log"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.RunPython(
            lambda _, editor: seal(editor.connection), lambda _, editor: unseal(editor.connection)
        ),
        migrations.RunPython(merge_the_admins_log, migrations.RunPython.noop),
    ]
