import os
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from apps.projects.files import names_under, remove_strays
from apps.projects.models import Project
from apps.tracks.models import Upload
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
    moments, listed = [], saving.named_files

    def withdraw():  # takes a file of the first snapshot, so that a second is needed
        editor.delete(first["url"])
        editor.refresh()
        moments.append(everything())

    meanwhile = [lambda: editor.upload(as_csv(commute("late"))), withdraw]

    def listing(models):
        names = listed(models)
        if connection.in_atomic_block:
            elsewhere(meanwhile.pop())
        return names

    monkeypatch.setattr(saving, "named_files", listing)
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


def test_a_backup_that_would_lack_files_is_refused(owner, tmp_path):
    owner.upload(as_csv(commute()))
    default_storage.delete(Upload.objects.get().file.name)
    with pytest.raises(InputError, match="lacks 1 file"):
        saving.back_up(tmp_path / "backup.zip")
    assert not list(tmp_path.iterdir())


def test_only_old_files_with_no_row_are_swept(owner, project):
    owner.upload(as_csv(commute()))
    kept = Upload.objects.get().file.name
    old, new = (default_storage.save(f"{project.pk}/{name}", ContentFile(b"a")) for name in "on")
    for name in (kept, old):
        os.utime(default_storage.path(name), (0, 0))
    remove_strays()
    assert set(names_under(str(project.pk))) == {kept, new}
