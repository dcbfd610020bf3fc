from itertools import pairwise, product

import numpy as np
import polars as pl
import pytest

from lachesis.tables.fixes import TIME
from lachesis.telematics.modes.cutting import cheapest_path
from lachesis.telematics.modes.spans import overlay


@pytest.mark.parametrize("seed", range(10))
def test_overlaying_is_painting_one_span_after_another(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(30, size=8)
    spans = pl.DataFrame(
        {
            "subject": rng.choice(["b", "a"], 8),
            "start": starts,
            "end": starts + rng.integers(12, size=8),
        }
    ).with_row_index()

    def painted(table):
        rows = table.cast({"start": pl.Int64, "end": pl.Int64}).rows()
        return [((who, tick), row) for row, who, start, end in rows for tick in range(start, end)]

    shown = painted(overlay(spans.cast({"start": TIME, "end": TIME})))
    assert shown == sorted(dict(painted(spans)).items())


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_cheapest_of_all(seed):
    rng = np.random.default_rng(seed)
    costs, changes, opens = rng.random((6, 3)), rng.random((3, 3)), np.arange(6) % 4 == 0

    def cost(path):
        steps = zip(pairwise(path), opens[1:], strict=True)
        return costs[range(6), path].sum() + sum(changes[step] for step, free in steps if not free)

    assert tuple(cheapest_path(costs, opens, changes)) == min(product(range(3), repeat=6), key=cost)
