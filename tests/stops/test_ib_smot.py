import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import lachesis
from lachesis.activities.tables import POIS
from lachesis.analyses.plan import Plan
from lachesis.stops.ib_smot import find_poi_stops
from tests.stops.reference import ORIGINS, laid_out, spans

HOUR = 3600
# In metres. Fixes lie on a 100 m grid, well clear of every edge.
SHAPES = [
    shapely.Point(0, 0),
    shapely.Point(200, 100),
    shapely.LineString([(100, -300), (100, 300)]),
    shapely.box(50, -250, 450, 250).difference(shapely.box(150, -50, 250, 50)),
    shapely.box(-350, -150, -50, 150),
]


def pois(shapes, origin=ORIGINS[0], category="pond"):
    def to_degrees(metres):
        return laid_out(metres @ [1, 1j], origin=origin).select("lon", "lat").to_numpy()

    rows = [
        {"poi": str(n), "category": category, "geometry": shapely.transform(shape, to_degrees).wkb}
        for n, shape in enumerate(shapes)
    ]
    return pl.DataFrame(rows, POIS)


def by_definition(metres, seconds, shapes, buffer_m, min_duration_s, max_gap_s):
    points = shapely.points(metres.real, metres.imag)
    inside = [shapely.distance(each, points) <= (0 if each.area else buffer_m) for each in shapes]
    stops, first = [], 0
    while first < len(points):
        lasts = [
            last
            for last in range(first, len(points))
            if any(each[first : last + 1].all() for each in inside)
            and (np.diff(seconds[first : last + 1]) <= max_gap_s).all()
        ]
        if lasts and seconds[lasts[-1]] - seconds[first] >= min_duration_s:
            stops.append((seconds[first], seconds[lasts[-1]]))
            first = lasts[-1]
        first += 1
    return stops


@settings(max_examples=150)
@given(
    origin=st.sampled_from([*ORIGINS[:3], (20.0, 78.0)]),
    shapes=st.lists(st.sampled_from(SHAPES), max_size=4),
    steps=st.lists(
        st.tuples(st.sampled_from([0, 60, 300, 2000]), st.integers(-1, 1), st.integers(-1, 1)),
        min_size=1,
        max_size=25,
    ),
    buffer_m=st.sampled_from([30, 120, 160]),
    min_duration_s=st.sampled_from([1, 600]),
    max_gap_s=st.sampled_from([300, 86_400]),
)
def test_walks_follow_the_definition_for_each_subject(origin, shapes, steps, **limits):
    seconds, east, north = np.cumsum(steps, axis=0).T
    metres = 100 * (east + 1j * north)
    tracks = pl.concat(laid_out(metres, seconds, origin, name) for name in "ab")
    stays = find_poi_stops(tracks, pois(shapes, origin), **limits).stays
    assert spans(stays) == 2 * by_definition(metres, seconds, shapes, **limits)


def test_a_step_from_one_poi_into_another_ends_the_stop():
    fixes = laid_out([0, 5, 0, 200 + 100j, 205 + 100j, 200 + 100j], np.arange(6) * HOUR)
    stays = lachesis.analyze("smot", fixes, variant="ib", inputs={"pois": pois(SHAPES[:2])})
    assert spans(stays["stays"]) == [(0, 2 * HOUR), (3 * HOUR, 5 * HOUR)]


@pytest.mark.parametrize("inputs", [{}, {"pois": pois(SHAPES[3:], category="Boundary")}])
def test_with_no_pois_that_count_it_says_so(inputs):
    with pytest.raises(lachesis.InputError, match="inside POIs, and there are none"):
        lachesis.analyze("smot", laid_out([0, 1, 2]), variant="ib", inputs=inputs)


@pytest.mark.parametrize("variant", ["ddb", "db", "cb", "ib"])
def test_only_ib_smot_depends_on_the_pois(variant):
    step = Plan.build(["smot"], {"variant": variant}).steps[-1]
    assert ("pois" in step.takes) == (variant == "ib")
