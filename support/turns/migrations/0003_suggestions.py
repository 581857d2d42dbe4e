from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("turns", "0002_studio"),
    ]

    operations = [
        migrations.AlterField(
            model_name="turn",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("answered", "Answered"),
                    ("escalated", "Escalated"),
                    ("failed", "Failed"),
                    ("restarted", "Restarted for a newer message"),
                    ("stopped", "Stopped before it could answer"),
                    ("suggested", "Drafted a reply for an operator"),
                ],
                max_length=10,
            ),
        ),
    ]
