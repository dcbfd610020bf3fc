from typing import Any

from django.db import migrations, models


def note_sources(apps: Any, _: Any) -> None:
    for synthesis in apps.get_model("routines", "Synthesis").objects.exclude(fitted_by=None):
        used, own = synthesis.fitted_by.subjects, str(synthesis.subject)
        synthesis.sources = {own: used[own]} if own in used else used
        synthesis.save(update_fields=["sources"])


class Migration(migrations.Migration):
    dependencies = [("routines", "0001_initial")]

    operations = [
        migrations.AddField("synthesis", "sources", models.JSONField(default=dict)),
        migrations.RunPython(note_sources, migrations.RunPython.noop),
    ]
