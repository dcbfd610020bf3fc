from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_job_lane")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="remaining_s",
            field=models.PositiveIntegerField(
                help_text="A rough guess, once a running job has shown its pace.", null=True
            ),
        ),
    ]
