from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lachesis.errors import InputError
from lachesis.tables.deployments import DEPLOYMENTS, check_deployments, deploy
from lachesis.tables.fixes import TIME
from tests.samples import START

FIXES = {"device": pl.Categorical, "subject": pl.Categorical, "time": TIME}
hours = st.integers(0, 30)


def at(hour):
    return None if hour is None else START + timedelta(hours=hour)


def table(*windows):
    rows = [(device, subject, at(start), at(end)) for device, subject, start, end in windows]
    return pl.DataFrame(rows, DEPLOYMENTS, orient="row")


@st.composite
def windows(draw):
    edges = sorted(draw(st.sets(hours, min_size=2, max_size=6)))
    spans = zip(edges[::2], edges[1::2], strict=False)
    return [("T", draw(st.sampled_from("ab")), start, end) for start, end in spans]


def verdict(windows, device, subject, hour):
    own = [window for window in windows if window[0] == device]
    if not own:
        return subject, None
    _, carrier, start, end = min(own, key=lambda each: max(each[2] - hour, hour - each[3]))
    if start <= hour <= end:
        return carrier, None
    if subject in (None, device):
        return carrier, "outside_deployment"
    return subject, "outside_deployment" if any(each[1] == subject for each in own) else None


@given(
    windows(), st.lists(st.tuples(st.sampled_from("TU"), st.sampled_from([None, *"Tac"]), hours))
)
def test_each_fix_goes_where_a_plain_search_puts_it(windows, rows):
    fixes = pl.DataFrame([(*row[:2], at(row[2])) for row in rows], FIXES, orient="row")
    deployed = deploy(fixes, table(*windows), pl.col("subject") != pl.col("device"))
    assert deployed["subject", "flag"].rows() == [verdict(windows, *row) for row in rows]


@pytest.mark.parametrize(
    ("windows", "said"),
    [
        ([("T", "a", 5, 2)], "ends before"),
        ([("T", "a", 0, 50), ("T", "a", 1, 2), ("T", "b", 4, 9)], "at once"),
        ([("T", "a", None, None), ("T", "b", 4, 9)], "at once"),
    ],
)
def test_contradictions_are_refused(windows, said):
    with pytest.raises(InputError, match=said):
        check_deployments(table(*windows))


def test_at_a_handover_the_fix_is_the_new_carriers():
    windows = table(("T", "a", None, 5), ("T", "b", 5, None))
    check_deployments(windows)
    fixes = pl.DataFrame([("T", "T", at(hour)) for hour in (4, 5)], FIXES, orient="row")
    assert deploy(fixes, windows, pl.lit(False))["subject"].to_list() == ["a", "b"]
