from django.db import migrations

COLUMNS = 'job_ptr_id, file, answers, "table", roads, with_limit'


class Migration(migrations.Migration):
    dependencies = [("sensors", "0001_initial"), ("driving", "0001_initial")]

    operations = [
        migrations.RunSQL(
            f"""SET CONSTRAINTS ALL IMMEDIATE;
            INSERT INTO driving_roadlayer ({COLUMNS}) SELECT {COLUMNS} FROM sensors_roadlayer;
            UPDATE jobs_job SET kind = 'driving.roadlayer' WHERE kind = 'sensors.roadlayer'"""
        ),
        migrations.DeleteModel("RoadLayer"),
    ]
