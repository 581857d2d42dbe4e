import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_studio"),
        ("orders", "0002_imports"),
        ("refunds", "0003_fill_finance"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="refund",
            options={
                "default_permissions": ("view",),
                "permissions": [
                    ("raise_refund", "Can raise a refund by hand"),
                    ("record_payout", "Can record a payout made outside Switchboard"),
                ],
                "verbose_name": "refund",
                "verbose_name_plural": "refunds",
            },
        ),
        migrations.AlterModelOptions(
            name="refundpolicy",
            options={"verbose_name": "refund policy", "verbose_name_plural": "refund policies"},
        ),
        migrations.AlterField(
            model_name="refund",
            name="conversation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="refunds",
                to="conversations.conversation",
                verbose_name="conversation",
            ),
        ),
        migrations.AlterField(
            model_name="refund",
            name="created_at",
            field=models.DateTimeField(auto_now_add=True, verbose_name="created at"),
        ),
        migrations.AlterField(
            model_name="refund",
            name="gateway",
            field=models.CharField(blank=True, max_length=30, verbose_name="gateway"),
        ),
        migrations.AlterField(
            model_name="refund",
            name="order",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="refunds",
                to="orders.order",
                verbose_name="order",
            ),
        ),
        migrations.AlterField(
            model_name="refund",
            name="raised_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="raised by",
            ),
        ),
        migrations.AlterField(
            model_name="refund",
            name="reason",
            field=models.TextField(verbose_name="reason"),
        ),
        migrations.AlterField(
            model_name="refund",
            name="status",
            field=models.CharField(
                choices=[
                    ("flagged", "Flagged"),
                    ("approved", "Approved"),
                    ("paying", "Paying"),
                    ("paid", "Paid"),
                    ("failed", "Failed"),
                    ("rejected", "Rejected"),
                    ("expired", "Expired"),
                    ("withdrawn", "Withdrawn"),
                ],
                max_length=10,
                verbose_name="status",
            ),
        ),
        migrations.AlterField(
            model_name="refundpolicy",
            name="currency",
            field=models.CharField(
                help_text="Such as USD. In a currency with no policy, every refund is flagged.",
                max_length=3,
                unique=True,
                verbose_name="currency",
            ),
        ),
        migrations.AlterField(
            model_name="refundsettings",
            name="expire_after_days",
            field=models.PositiveSmallIntegerField(
                default=7,
                help_text="A request that nobody has decided by then is closed unpaid, and the customer is told.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(365),
                ],
                verbose_name="expire after days",
            ),
        ),
        migrations.AlterField(
            model_name="refundsettings",
            name="remind_after_hours",
            field=models.PositiveSmallIntegerField(
                default=4,
                help_text="Approvers are e-mailed about a request that has waited this long, and then daily.",
                validators=[django.core.validators.MinValueValidator(1)],
                verbose_name="remind after hours",
            ),
        ),
    ]
