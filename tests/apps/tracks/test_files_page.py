from django.urls import reverse

from tests.samples import as_csv, commute


def test_the_list_of_files_says_why_rows_were_skipped(owner):
    fixes = commute(days=1).select("time", "lon", "lat")
    owner.upload(as_csv(fixes) + b"2024-03-06T00:00:00Z,,\n")
    page = owner.get(reverse("uploads", args=[owner.project.pk]))
    assert "1 no position" in page.content.decode()
