from django.db import migrations, models

STATES = ("open", "acknowledged", "dismissed", "cleared")


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial")]

    operations = [
        migrations.AlterField(
            "alert",
            "state",
            models.CharField(
                choices=[(each, each.title()) for each in STATES], default="open", max_length=16
            ),
        )
    ]
