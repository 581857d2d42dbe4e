import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_studio"),
        ("definitions", "0002_studio"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=30, unique=True, verbose_name="name")),
            ],
            options={
                "verbose_name": "tag",
                "verbose_name_plural": "tags",
                "ordering": ["name"],
            },
        ),
        migrations.AlterModelOptions(
            name="conversation",
            options={
                "permissions": [
                    ("open_conversation", "Can open a conversation for a customer"),
                    ("operate_conversation", "Can take over and answer a conversation"),
                    ("revise_message", "Can correct or redact a message"),
                ],
                "verbose_name": "conversation",
                "verbose_name_plural": "conversations",
            },
        ),
        migrations.AlterModelOptions(
            name="customer",
            options={"verbose_name": "customer", "verbose_name_plural": "customers"},
        ),
        migrations.RemoveIndex(
            model_name="conversation",
            name="conversations_inbox",
        ),
        migrations.AddField(
            model_name="conversation",
            name="contact_email",
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="conversation",
            name="mail_due_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="needs_a_person",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="conversation",
            name="owner_since",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="conversation",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(3, "Urgent"), (2, "High"), (1, "Normal"), (0, "Low")], default=1
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="proof",
            field=models.CharField(
                blank=True,
                choices=[
                    ("api", "The shop's server opened this chat for them."),
                    ("token", "Signed in at the shop, which signed a token for them."),
                    ("demo", "Picked in the demo, with no proof."),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="rating",
            field=models.PositiveSmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="conversation",
            name="told_through",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="conversation",
            name="waiting_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="customer",
            name="is_blocked",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, verbose_name="blocked"
            ),
        ),
        migrations.AddField(
            model_name="customer",
            name="network",
            field=models.CharField(db_default="", default="", editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="customer",
            name="network_blocked_until",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="conversation",
            name="owner",
            field=models.CharField(
                choices=[
                    ("agent", "With agents"),
                    ("queue", "Waiting for a person"),
                    ("operator", "With an operator"),
                ],
                default="agent",
                max_length=10,
                verbose_name="owner",
            ),
        ),
        migrations.AlterField(
            model_name="conversation",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="definitions.team",
                verbose_name="team",
            ),
        ),
        migrations.AlterField(
            model_name="customer",
            name="context",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="One on each line, such as: tier = premium. Each new conversation starts with those that are context fields of its team and that the shop may set.",
                verbose_name="context",
            ),
        ),
        migrations.AlterField(
            model_name="customer",
            name="created_at",
            field=models.DateTimeField(auto_now_add=True, verbose_name="first seen"),
        ),
        migrations.AlterField(
            model_name="customer",
            name="email",
            field=models.EmailField(blank=True, max_length=254, verbose_name="email address"),
        ),
        migrations.AlterField(
            model_name="customer",
            name="name",
            field=models.CharField(blank=True, max_length=200, verbose_name="name"),
        ),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("customer", "customer"),
                    ("agent", "agent"),
                    ("operator", "operator"),
                    ("refund", "refund"),
                    ("handoff", "handoff"),
                    ("tool", "tool"),
                    ("context", "context"),
                    ("guardrail", "guardrail"),
                    ("flag", "flag"),
                    ("escalation", "escalation"),
                    ("takeover", "takeover"),
                    ("handback", "handback"),
                    ("left_queue", "left_queue"),
                    ("resolution", "resolution"),
                    ("rating", "rating"),
                    ("note", "note"),
                    ("revision", "revision"),
                    ("turn_end", "turn_end"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="customer",
            index=models.Index(
                condition=models.Q(("network_blocked_until__isnull", False)),
                fields=["network"],
                name="blocked_networks",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="tags",
            field=models.ManyToManyField(related_name="conversations", to="conversations.tag"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("is_resolved", False), ("last_seq__gt", 0)),
                fields=["owner", "-updated_at"],
                name="conversations_by_owner",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("is_resolved", False), ("last_seq__gt", 0)),
                fields=["-updated_at"],
                name="conversations_open",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("owner", "queue")),
                fields=["-priority", "waiting_since", "owner_since"],
                name="conversations_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("is_resolved", True)),
                fields=["-updated_at"],
                name="conversations_resolved",
            ),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(
                condition=models.Q(("mail_due_at__isnull", False)),
                fields=["mail_due_at"],
                name="conversations_to_mail",
            ),
        ),
    ]
