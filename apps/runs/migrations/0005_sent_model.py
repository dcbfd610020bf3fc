from django.db import migrations, models

import apps.runs.models


class Migration(migrations.Migration):
    dependencies = [("runs", "0004_lent_model")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="deployed",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="run",
            name="sent_model",
            field=models.FileField(
                blank=True, max_length=200, upload_to=apps.runs.models.sent_model_path
            ),
        ),
    ]
