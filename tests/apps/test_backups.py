import zipfile

import pytest
from django.core.files.storage import default_storage
from django.db import connection

from apps.projects.files import names_under
from apps.projects.models import Project
from lachesis.errors import InputError
from lachesis_web.backups import saving
from lachesis_web.backups.restoring import restore
from tests.apps.elsewhere import elsewhere
from tests.samples import as_csv, commute


def everything():
    tables = {}
    with connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - {
            "django_session",
            "django_migrations",
            "spatial_ref_sys",
        }:
            cursor.execute(f'SELECT each::text FROM "{table}" AS each ORDER BY 1')
            tables[table] = cursor.fetchall()
    folders = Project.objects.values_list("pk", flat=True)
    names = (name for folder in folders for name in names_under(str(folder)))
    return tables, {name: default_storage.open(name).read() for name in names}


def test_a_backup_holds_one_moment_whatever_happens_meanwhile(owner, editor, tmp_path, monkeypatch):
    first = owner.upload(as_csv(commute("a")))
    owner.upload(as_csv(commute("b")))
    moments, listed = [], saving._file_names

    def withdraw():  # takes a file of the first snapshot, so that a second is needed
        editor.delete(first["url"])
        editor.refresh()
        moments.append(everything())

    meanwhile = [lambda: editor.upload(as_csv(commute("late"))), withdraw]

    def listing():
        names = list(listed())
        if connection.in_atomic_block:
            elsewhere(meanwhile.pop())
        return names

    monkeypatch.setattr(saving, "_file_names", listing)
    saving.back_up(path := tmp_path / "backup.zip")
    assert (meanwhile, path.stat().st_mode & 0o077) == ([], 0)

    with pytest.raises(InputError, match="projects here already"):
        restore(path)
    Project.objects.all().delete()
    restore(path)
    assert everything() == moments[0]

    owner.force_login(owner.user, "django.contrib.auth.backends.ModelBackend")
    assert owner.upload(as_csv(commute("c")))["state"] == owner.refresh()["state"] == "done"


def test_a_damaged_backup_or_a_later_one_changes_nothing(owner, tmp_path):
    owner.upload(as_csv(commute()))
    saving.back_up(path := tmp_path / "backup.zip")
    Project.objects.all().delete()
    before, whole = everything(), path.read_bytes()

    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(tmp_path / "later.zip", "w") as later:
        later.writestr("manifest.json", archive.read("manifest.json").replace(b"0001_", b"9999_"))
    with pytest.raises(InputError, match="Upgrade first"):
        restore(tmp_path / "later.zip")
    path.write_bytes(whole[:900] + b"!" + whole[901:])
    with pytest.raises(InputError, match="damaged"):
        restore(path)
    assert everything() == before
