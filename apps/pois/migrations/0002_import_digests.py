from django.db import migrations, models

import apps.jobs.text


class Migration(migrations.Migration):
    dependencies = [
        ("pois", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="checkimport",
            name="sha256",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="poiimport",
            name="sha256",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="checkimport",
            name="report",
            field=models.JSONField(encoder=apps.jobs.text.StorableJSON, null=True),
        ),
        migrations.AlterField(
            model_name="poiimport",
            name="report",
            field=models.JSONField(encoder=apps.jobs.text.StorableJSON, null=True),
        ),
    ]
