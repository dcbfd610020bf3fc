import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from lachesis.io.export import with_stop_ids
from lachesis.tables.fixes import TIME

moments = st.integers(0, 30)
subjects = st.sampled_from("abc")


@given(
    st.lists(st.tuples(subjects, moments, st.sampled_from([None, None, "spike"]))),
    st.dictionaries(subjects, st.sets(moments)),
)
def test_stop_ids_equal_brute_force(rows, edges):
    rows.sort(key=lambda row: row[:2])
    spans = {
        subject: list(zip(sorted(times)[::2], sorted(times)[1::2], strict=False))
        for subject, times in edges.items()
    }
    fixes = pl.DataFrame(
        rows, {"subject": pl.Categorical, "time": TIME, "flag": pl.String}, orient="row"
    )
    stays = pl.DataFrame(
        [(subject, *span) for subject in spans for span in spans[subject]],
        {"subject": pl.String, "start": TIME, "end": TIME},
        orient="row",
    )

    def stop(subject, time, flag):
        inside = [n for n, (a, b) in enumerate(spans.get(subject, []), 1) if a <= time <= b]
        return inside[0] if inside and not flag else None

    assert with_stop_ids(fixes, stays)["stop"].to_list() == [stop(*row) for row in rows]
