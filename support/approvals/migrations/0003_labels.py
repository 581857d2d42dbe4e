import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0002_finance"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="approverlimit",
            options={"verbose_name": "approver limit", "verbose_name_plural": "approver limits"},
        ),
        migrations.AlterField(
            model_name="approverlimit",
            name="approver",
            field=models.ForeignKey(
                help_text="Someone with no limits may approve any amount. Someone with limits may approve only in those currencies.",
                limit_choices_to=models.Q(
                    ("groups__permissions__codename", "decide_approval"),
                    ("user_permissions__codename", "decide_approval"),
                    ("is_superuser", True),
                    _connector="OR",
                ),
                on_delete=django.db.models.deletion.CASCADE,
                related_name="approver_limits",
                to=settings.AUTH_USER_MODEL,
                verbose_name="approver",
            ),
        ),
        migrations.AlterField(
            model_name="approverlimit",
            name="currency",
            field=models.CharField(help_text="Such as USD.", max_length=3, verbose_name="currency"),
        ),
    ]
