from datetime import UTC, datetime

import pandas as pd
import pytest
import xlsxwriter

from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.io import NeedsInput
from lachesis.io.layers.checks import read_checks

EXPECTED = [
    ("7", datetime(2024, 2, 1, 6, 30, tzinfo=UTC), None, "kill"),
    ("8", datetime(2024, 2, 3, 23, tzinfo=UTC), None, "no kill"),
]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "checks.csv").write_text(content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        "subject,time,activity\n7,2024-02-01T06:30:00Z,kill\n8,2024-02-04T01:00+02:00,no kill\n",
        "Visits\n\nAnimal ID;Date;Time;Finding\n"
        "7;1/2/2024;03:30;kill\n;;;\n8;3/2/2024;20:00;no kill",
        "time,first,puma,killYN\n"
        "0.1,2024-02-01 03:30,7,1.0\n2,2024-02-02 01:00,7,\n3,2024-02-03 20:00,8,0\n",
        "id\tstart (UTC)\tend\tlabel\n"
        "7\t2024-02-01 06:30\t\tkill\n8\t2024-02-03 23:00\t\tno kill\n",
    ],
)
def test_checks_as_people_type_them(saved, content):
    answers = {"timezone": "UTC-3", "date_order": "dmy"}
    assert entered({"checks": saved(content)}, answers)["checks"].rows() == EXPECTED


def test_a_workbook(tmp_path):
    options = {"default_date_format": "dd/mm/yyyy hh:mm", "remove_timezone": True}
    with xlsxwriter.Workbook(tmp_path / "checks.xlsx", options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Animal", "Date and time", "Behaviour"])
        for row, (subject, time, _, activity) in enumerate(EXPECTED, 1):
            sheet.write_row(row, 0, [int(subject), time, activity])
    assert read_checks(tmp_path / "checks.xlsx", "UTC").rows() == EXPECTED


def test_a_notebooks_table():
    table = pd.DataFrame(EXPECTED, columns=["subject", "time", "end", "activity"])
    assert (
        entered({"checks": table.astype({"subject": int}).drop(columns="end")})["checks"].rows()
        == EXPECTED
    )


def test_an_end_may_be_a_time_of_the_same_day(saved):
    found = read_checks(
        saved("animal,date,start time,end time,activity\n7,2024-02-01,06:30,09:00,x\n"), "UTC"
    )
    assert found["time", "end"].row(0) == (EXPECTED[0][1], datetime(2024, 2, 1, 9, tzinfo=UTC))


def test_what_is_left_open_is_asked(saved):
    with pytest.raises(NeedsInput) as asked:
        read_checks(saved("subject,time,activity\n7,01/02/2024 03:30,kill\n"))
    assert [each.key for each in asked.value.request.questions] == ["date_order", "timezone"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("7,2024-02-01 03:30,,a\n7,soon,,a", "row 3: 'soon' is not a date"),
        (",2024-02-01 03:30,,a", "row 2: there is no subject"),
        ("7,2024-02-01 03:30,2024-01-01 03:30,a", "the end is before"),
        ("7,2024-02-01,,a", "no time of day"),
        ("7,2024-02-01 03:30,,kill, deer", "more cells"),
    ],
)
def test_a_fault_is_named(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read_checks(saved(f"subject,time,end,activity\n{rows}\n"), "UTC")


def test_categories(saved):
    found = entered({"categories": saved("Activity;Category\nfishing;river\nignore;road\n")})
    assert found["categories"].rows() == [("river", "fishing"), ("road", "ignore")]
