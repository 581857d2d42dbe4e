from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def place_turns(apps: Any, schema_editor: Any) -> None:
    """Earlier turns are placed in their transcripts by time."""
    events = apps.get_model("conversations", "Event").objects.filter(conversation=OuterRef("conversation"))
    before = events.filter(at__lte=OuterRef("started_at")).order_by("-seq").values("seq")
    answers = before.filter(kind__in=["agent", "operator", "resolution"])
    apps.get_model("turns", "Turn").objects.update(
        read_through=Coalesce(Subquery(before[:1]), 0), answered_before=Coalesce(Subquery(answers[:1]), 0)
    )


class Migration(migrations.Migration):
    dependencies = [("turns", "0004_review"), ("conversations", "0001_initial")]
    operations = [migrations.RunPython(place_turns, migrations.RunPython.noop)]
