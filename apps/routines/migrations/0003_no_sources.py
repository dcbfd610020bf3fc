from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("routines", "0002_sources")]

    operations = [migrations.RemoveField("synthesis", "sources")]
