from typing import Any

from django.db import migrations
from django.db.models import F, Q


def fill(apps: Any, schema_editor: Any) -> None:
    """Those who wait for a person have done so since their last activity, at least."""
    is_owed_a_reply = Q(owner="operator", last_customer_seq__gt=F("answered_through"))
    waiting = apps.get_model("conversations.Conversation").objects.filter(Q(owner="queue") | is_owed_a_reply)
    waiting.update(waiting_since=F("updated_at"))


class Migration(migrations.Migration):
    dependencies = [("conversations", "0003_console")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
