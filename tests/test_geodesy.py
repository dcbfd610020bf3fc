import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from lachesis.geodesy import EARTH_RADIUS_M, distance_m

LON, LAT = st.floats(-180, 180), st.floats(-90, 90)


@given(LON, LAT, LON, LAT)
def test_distances_agree_with_proj(lon_a, lat_a, lon_b, lat_b):
    *_, expected = Geod(a=EARTH_RADIUS_M, f=0).inv(lon_a, lat_a, lon_b, lat_b)
    assert distance_m(lon_a, lat_a, lon_b, lat_b) == pytest.approx(expected, rel=1e-7, abs=1e-6)
