from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0005_sent_model")]

    operations = [
        migrations.AddField(
            model_name="run", name="outlasted_upload", field=models.BooleanField(default=False)
        )
    ]
