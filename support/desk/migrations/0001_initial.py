import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="CannedReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "shortcut",
                    models.SlugField(
                        allow_unicode=True,
                        help_text="Operators find it by typing / and this.",
                        unique=True,
                        verbose_name="shortcut",
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        help_text="{customer} stands for the customer's name, if it is known, and {operator} for yours.",
                        max_length=2000,
                        verbose_name="text",
                    ),
                ),
                (
                    "text_zh",
                    models.TextField(
                        blank=True,
                        help_text="For customers who write Chinese.",
                        max_length=2000,
                        verbose_name="text in Chinese",
                    ),
                ),
            ],
            options={
                "verbose_name": "canned reply",
                "verbose_name_plural": "canned replies",
                "ordering": ["shortcut"],
            },
        ),
        migrations.CreateModel(
            name="DeskSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "are_agents_paused",
                    models.BooleanField(default=False, editable=False, verbose_name="agents are paused"),
                ),
                ("time_zone", models.CharField(default="UTC", max_length=64, verbose_name="time zone")),
                (
                    "target_minutes",
                    models.PositiveIntegerField(
                        default=5,
                        help_text="A conversation turns red once its customer has waited this long for a person.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(43200),
                        ],
                        verbose_name="waiting-time target, in minutes",
                    ),
                ),
                (
                    "assigns",
                    models.BooleanField(
                        default=False,
                        help_text="Otherwise operators take conversations from Waiting themselves.",
                        verbose_name="assign to the least busy operator",
                    ),
                ),
                (
                    "max_assigned",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="An operator who has this many is assigned no more.",
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="conversations at once",
                    ),
                ),
                (
                    "gone_minutes",
                    models.PositiveIntegerField(
                        default=5,
                        help_text="When their console has been closed this long, their conversations go back to Waiting.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(43200),
                        ],
                        verbose_name="an operator has gone after, in minutes",
                    ),
                ),
                (
                    "idle_minutes",
                    models.PositiveIntegerField(
                        blank=True,
                        default=120,
                        help_text="Never while the customer waits for a person or a refund. Leave it empty to keep all open.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(43200),
                        ],
                        verbose_name="resolve idle conversations after, in minutes",
                    ),
                ),
                (
                    "emails_customers",
                    models.BooleanField(
                        default=True,
                        help_text="They get an operator's reply or a refund's outcome that they have not seen in the chat.",
                        verbose_name="e-mail customers who have left",
                    ),
                ),
                (
                    "chat_url",
                    models.URLField(
                        blank=True,
                        help_text="Those e-mails link to it. If you embed the widget, give a page that has it.",
                        verbose_name="where customers find the chat",
                    ),
                ),
            ],
            options={
                "verbose_name": "desk settings",
                "verbose_name_plural": "desk settings",
                "permissions": [("pause_agents", "Can pause and resume the agents")],
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Presence",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="presence",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("is_away", models.BooleanField(default=False)),
                ("seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("assigned_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("language", models.CharField(default="en", max_length=8)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="OpeningHours",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                            (7, "Monday to Friday"),
                            (8, "Every day"),
                        ],
                        verbose_name="day",
                    ),
                ),
                ("opens", models.TimeField(verbose_name="opens")),
                (
                    "closes",
                    models.TimeField(
                        help_text="A time that is no later than the opening is on the next day.",
                        verbose_name="closes",
                    ),
                ),
                (
                    "desk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hours",
                        to="desk.desksettings",
                    ),
                ),
            ],
            options={
                "verbose_name": "opening period",
                "verbose_name_plural": "opening hours",
                "ordering": ["weekday", "opens"],
            },
        ),
        migrations.CreateModel(
            name="Holiday",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first", models.DateField(verbose_name="first day")),
                ("last", models.DateField(verbose_name="last day")),
                (
                    "desk",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="holidays",
                        to="desk.desksettings",
                    ),
                ),
            ],
            options={
                "verbose_name": "holiday",
                "verbose_name_plural": "holidays",
                "ordering": ["first"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("first__lte", models.F("last"))),
                        name="holiday_in_order",
                        violation_error_message="The last day cannot come before the first.",
                    )
                ],
            },
        ),
    ]
