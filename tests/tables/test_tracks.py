import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from lachesis.tables import tracks
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.tracks import IDENTITY, arrange, bounds


def table(rows):
    frame = pl.DataFrame(rows, schema=IDENTITY, orient="row")
    return frame.cast({"subject": pl.String}).cast(REQUIRED).with_row_index("arrival")


def by_sorting(fixes):
    ordered = fixes.sort(pl.col("subject").cast(pl.String), *IDENTITY[1:], maintain_order=True)
    return ordered.unique(IDENTITY, keep="first", maintain_order=True)


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["b", "a", "10", "9", "", None]),
        st.integers(-2, 3),
        st.sampled_from([-1.0, 2.0]),
        st.sampled_from([-1.0, 2.0]),
    ),
    max_size=40,
)


@given(ROWS, st.sampled_from([None, "subject", "time", ["subject", "time"]]), st.booleans())
def test_arranging_equals_a_plain_sort_that_keeps_the_first_duplicate(rows, presort, tiny):
    fixes = table(rows).sort(presort) if presort else table(rows)
    with pytest.MonkeyPatch.context() as patch:
        if tiny:
            patch.setattr(tracks, "_SLAB_ROWS", 3)
            patch.setattr(tracks, "_LONG_BLOCK_ROWS", 1)
        assert_frame_equal(arrange(fixes), by_sorting(fixes))


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.String])
def test_hundreds_of_interleaved_subjects_are_told_apart(dtype):
    fixes = table([(f"s{row % 700}", row, 1.0, 1.0) for row in range(2100)])
    fixes = fixes.cast({"subject": dtype})
    assert_frame_equal(arrange(fixes), by_sorting(fixes))


def test_tracks_already_in_order_are_not_copied():
    fixes = table([("a", 1, 1.0, 1.0), ("a", 1, 2.0, 1.0), ("b", 0, 1.0, 1.0)])
    assert np.shares_memory(arrange(fixes)["lon"].to_numpy(), fixes["lon"].to_numpy())


def test_bounds_mark_each_subject_and_the_end():
    fixes = table([(name, 0, 1.0, 1.0) for name in [None, None, "a", "b", "b"]])
    assert bounds(fixes).tolist() == [0, 2, 3, 5]
    assert bounds(fixes.clear()).tolist() == [0]
