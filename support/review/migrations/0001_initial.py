import uuid
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import support.review.fields


def index_tokens(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("CREATE INDEX search_tokens ON review_searchtext USING gin (tokens)")
        # Compressed rows would take a search several times as long to read.
        schema_editor.execute("ALTER TABLE review_searchtext SET (toast_tuple_target = 8160)")


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0004_fill_waiting"),
        ("definitions", "0003_labels"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="conversations.conversation",
                    ),
                ),
                ("started_at", models.DateTimeField()),
                ("day", models.DateField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("ongoing", "Ongoing with agents"),
                            ("agents", "Resolved by agents alone"),
                            ("waiting", "Waiting for a person"),
                            ("person", "Handled by a person"),
                            ("abandoned", "Ended before a person came"),
                        ],
                        max_length=10,
                    ),
                ),
                ("needed_person", models.BooleanField()),
                ("route", support.review.fields.WordsField()),
                ("agents", support.review.fields.WordsField()),
                ("releases", support.review.fields.WordsField()),
                ("refunds", support.review.fields.WordsField()),
                ("rating", models.PositiveSmallIntegerField(null=True)),
                ("messages", models.PositiveIntegerField()),
                ("guardrail_hits", models.PositiveIntegerField()),
                ("first_reply_ms", models.PositiveBigIntegerField(null=True)),
                ("turns", models.PositiveIntegerField()),
                ("turn_ms", models.PositiveBigIntegerField()),
                ("failed_turns", models.PositiveIntegerField()),
                ("input_tokens", models.PositiveBigIntegerField()),
                ("output_tokens", models.PositiveBigIntegerField()),
                ("cost", models.FloatField()),
                ("suspicion", models.PositiveSmallIntegerField()),
                ("reasons", support.review.fields.WordsField()),
                ("review_due_seq", models.PositiveIntegerField()),
                ("reviewed_through", models.PositiveIntegerField(default=0)),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("last_seq", models.PositiveIntegerField()),
                ("updated_at", models.DateTimeField()),
                ("traces", models.PositiveIntegerField()),
                ("last_trace", models.PositiveBigIntegerField()),
                (
                    "release",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="definitions.release",
                    ),
                ),
                (
                    "reviewed_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="definitions.team",
                    ),
                ),
            ],
            options={
                "permissions": [
                    ("review_conversation", "Can review a conversation"),
                    ("export_transcripts", "Can export transcripts"),
                    ("view_dashboard", "Can view the dashboard"),
                ],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("format", models.CharField(max_length=5)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("stopped", "Stopped"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("total", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("moved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "summary",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_text",
                        serialize=False,
                        to="review.summary",
                    ),
                ),
                ("customer", models.TextField()),
                ("folded", models.TextField()),
                ("tokens", support.review.fields.TokensField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Hop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("source", models.CharField(max_length=50)),
                ("target", models.CharField(max_length=50)),
                ("times", models.PositiveIntegerField()),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="definitions.team",
                    ),
                ),
                (
                    "summary",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="review.summary",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("agent", models.TextField()),
                ("model", models.TextField()),
                ("calls", models.PositiveIntegerField()),
                ("input_tokens", models.PositiveBigIntegerField()),
                ("output_tokens", models.PositiveBigIntegerField()),
                ("cost", models.FloatField()),
                (
                    "summary",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="review.summary",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="definitions.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
            },
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(fields=["-started_at", "-conversation"], name="summaries_newest"),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(
                condition=models.Q(("reviewed_through__lt", models.F("review_due_seq"))),
                fields=["-suspicion", "-started_at", "-conversation"],
                name="summaries_to_review",
            ),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(fields=["day"], name="summaries_by_day"),
        ),
        migrations.RunPython(index_tokens, migrations.RunPython.noop),
    ]
