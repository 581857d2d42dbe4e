from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="StaffAlert",
            fields=[
                ("kind", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("covers_through", models.DateTimeField(null=True)),
                ("not_before", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
