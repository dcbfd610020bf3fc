from datetime import UTC, datetime
from xml.etree import ElementTree

import polars as pl
import pytest
from typer.testing import CliRunner

import lachesis
from lachesis_web.cli import app

SUMMARY = pl.DataFrame(
    {
        "subject": ["020", "a&b_$1$", "<i>"],
        "stays": [1_200, 3, 4],
        "distance_m": [12_340.0, 250_000.0, None],
        "typical_s": [600.0, 90.0, 1_500.0],
        "lon": [116.4] * 3,
        "lat": [39.9] * 3,
    }
)


def cells(latex):
    rows = (line.removesuffix("\\\\") for line in latex.splitlines() if line.endswith("\\\\"))
    return [[cell.strip() for cell in row.split(" & ")] for row in rows]


def bars(figure):
    return [[bar.get_width() for bar in each] for each in figure.axes[0].containers]


def test_a_table_has_one_unit_to_a_column_medians_and_no_positions():
    assert cells(lachesis.tabulate(SUMMARY)) == [
        ["Subject", "Stays", "Distance (km)", "Typical time (min)"],
        ["020", "1,200", "12", "10.0"],
        [r"a\&b\_\$1\$", "3", "250", "1.5"],
        [r"\ensuremath{<}i\ensuremath{>}", "4", "\N{EN DASH}", "25.0"],
        ["Median", "4", "131", "10.0"],
    ]
    assert "&lt;i&gt;" in lachesis.tabulate(SUMMARY, "html", columns=["subject", "lon"])
    assert "116" not in lachesis.tabulate(SUMMARY, "html", columns=["subject", "lon"])


def test_no_kind_of_position_is_printed():
    table = SUMMARY.select("subject", expected_lon="lon", Latitude="lat", latest="stays")
    assert cells(lachesis.tabulate(table))[0] == ["Subject", "Latest"]


def test_a_name_is_never_an_argument_of_the_row_before():
    table = pl.DataFrame({"name": ["[1] a", "*b", "c|d", "e\n\nf"]})
    expected = [["{[}1] a"], ["{*}b"], [r"c\textbar{}d"], ["e f"]]
    assert cells(lachesis.tabulate(table))[1:] == expected


def test_long_and_odd_words_leave_a_chart_whole():
    subjects = [f"{'African buffalo, ' * 5}{at}" for at in range(3)]
    labels = [f"resting in the shade by\x08 pan {at}" for at in range(3)]
    table = pl.DataFrame({"subject": subjects, "activity": labels, "$x^$": 1})
    figure = lachesis.chart(table, "activity", by="subject", weight="$x^$")
    ElementTree.fromstring(figure.as_bytes("svg"))
    figure.draw_without_rendering()
    assert figure.legends[0].get_window_extent().width < figure.bbox.width
    assert figure.axes[0].get_position().width > 0.4
    assert [each.get_text()[-1] for each in figure.axes[0].get_yticklabels()] == list("012")


@pytest.mark.parametrize(("timezone", "hour"), [(None, 7), ("UTC", 23), ("-03:30", 19)])
def test_hours_are_those_of_where_the_rows_lie(timezone, hour):
    stays = SUMMARY.with_columns(start=datetime(2024, 1, 1, 23, tzinfo=UTC))
    [axes] = lachesis.chart(stays, "start", timezone=timezone).axes
    assert [bar.get_height() for bar in axes.patches] == [3 * (at == hour) for at in range(24)]
    assert (timezone or "Asia/Shanghai") in axes.get_xlabel()


def test_a_bar_too_low_to_see_has_its_count_written():
    [axes] = lachesis.chart(
        pl.DataFrame({"distance_m": [100.0] * 500 + [600.0] * 2}), "distance_m"
    ).axes
    assert [text.get_text() for text in axes.texts] == ["", "", "2"]


def test_labels_are_shared_out_by_weight_and_stay_text():
    legs = pl.DataFrame(
        {"subject": ["$a^$", "$a^$", "b"], "mode": ["$x^$", "car", "car"], "duration_s": [1, 3, 5]}
    )
    figure = lachesis.chart(legs, "mode", by="subject", weight="duration_s")
    assert bars(figure) == [[0.75, 1], [0.25, 0]]
    assert ">$x^$<" in figure._repr_svg_()
    assert bars(lachesis.chart(legs, "mode")) == [[2 / 3], [pytest.approx(1 / 3)]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: lachesis.chart(SUMMARY, "size"), "Choose from: subject, stays"),
        (lambda: lachesis.chart(SUMMARY, "lon"), "no histogram"),
        (lambda: lachesis.chart(SUMMARY.clear(), "stays"), "no values"),
        (lambda: lachesis.chart(SUMMARY, "stays", by="subject"), "column of labels"),
        (lambda: lachesis.tabulate(SUMMARY, timezone="Mars"), "not a time zone"),
        (lambda: lachesis.tabulate(SUMMARY.clear()), "this has 0"),
    ],
)
def test_what_cannot_be_shown_is_refused(make, cause):
    with pytest.raises(lachesis.InputError, match=cause):
        make()


def test_the_commands_give_what_a_notebook_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = SUMMARY.with_columns(subject=pl.Series(["020", "056", "058"]))
    lachesis.export(table, "summary.csv")
    for words in ("tabulate summary.csv --out t.tex", "chart summary.csv stays --out c.pdf"):
        assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert (tmp_path / "t.tex").read_text() == lachesis.tabulate(table)
    assert b"/Type3" not in (tmp_path / "c.pdf").read_bytes()
