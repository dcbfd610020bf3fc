"""What every declared analysis must do, whoever wrote it."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from lachesis.analyses import registry
from lachesis.analyses.declaration import Scope
from tests.samples import commute

SUBJECTS = [commute("a", days=3), commute("b", north=0.001).gather_every(7), commute("c").head(1)]
FIXES = pl.concat(SUBJECTS)
ALL = registry.offered()


@pytest.fixture(params=ALL, ids=lambda each: each.name)
def analysis(request):
    return request.param


def stored(analysis):
    return [out for out in analysis.gives if out.stored and not out.internal]


def test_its_parameters_can_make_a_form(analysis):
    for field in analysis.params.model_fields.values():
        assert field.title
        assert not field.is_required()


@pytest.mark.parametrize("rows", [0, 1, FIXES.height])
def test_it_gives_its_declared_columns(analysis, rows):
    result = lachesis.analyze(analysis.name, FIXES.head(rows))
    for out in stored(analysis):
        assert result[out.name].schema == out.columns
    assert analysis.method.rstrip(".") in result.methods


def test_order_duplicates_and_batches_change_nothing(analysis, monkeypatch):
    expected = lachesis.analyze(analysis.name, FIXES)
    monkeypatch.setattr("lachesis.analyses.batches.MIN_BATCH_ROWS", 1)
    jumbled = pl.concat([FIXES, FIXES.head(99)]).sample(fraction=1, shuffle=True, seed=1)
    result = lachesis.analyze(analysis.name, jumbled)
    for out in stored(analysis):
        assert_frame_equal(result[out.name], expected[out.name], check_row_order=False)


@pytest.mark.parametrize("analysis", [each for each in ALL if each.scope is Scope.SUBJECT])
def test_a_subjects_rows_depend_on_it_alone_if_it_says_so(analysis):
    together = lachesis.analyze(analysis.name, FIXES)
    apart = [lachesis.analyze(analysis.name, fixes) for fixes in SUBJECTS]
    for out in stored(analysis):
        joined = pl.concat(result[out.name] for result in apart)
        assert_frame_equal(joined, together[out.name], check_row_order=False)
