"""Six simulated weeks in the lives of three bears, and the places that they use."""

from typing import NamedTuple

import numpy as np
import polars as pl
import shapely
from numpy.typing import ArrayLike

from lachesis.activities.tables import POIS
from lachesis.simulate import plane
from lachesis.simulate.animals.generator import simulate
from lachesis.simulate.animals.model import preset
from lachesis.simulate.animals.settings import DEFAULT_ORIGIN, Settings

# How many sites there are of each category. Those with none are left for the user to find.
SITES = {"berry patch": 6, "day bed": 5, "pond": 3, "meadow": 2, "rub tree": 2, None: 4}
SPREAD_M, MEADOW_M = 2_200, 160


class Wildlife(NamedTuple):
    fixes: pl.DataFrame
    pois: pl.DataFrame


def demo_wildlife(seed: int = 0) -> Wildlife:
    """Hourly fixes in the Missouri Ozarks, with the truth in `mode`, and made-up POIs."""
    random = np.random.default_rng(seed)
    categories = [category for category, count in SITES.items() for _ in range(count)]
    centres = plane.gps_error(random, SPREAD_M, len(categories))
    shapes = [
        _meadow(centre, random) if category == "meadow" else shapely.Point(_degrees([centre])[0])
        for category, centre in zip(categories, centres, strict=True)
    ]
    along_m = np.linspace(-2 * SPREAD_M, 2 * SPREAD_M, 60)
    creek = along_m + 1j * (0.4 * along_m + 350 * np.sin(along_m / 500))
    shapes.append(shapely.LineString(_degrees(creek)))

    geometry = shapely.to_wkb(shapes).tolist()
    sites = pl.DataFrame({"category": [*categories, "creek"], "geometry": geometry})
    settings = Settings(subjects=3, days=42, name="bear", seed=seed)
    number = pl.int_range(1, pl.len() + 1)
    known = sites.drop_nulls().with_columns(
        poi=number.cast(pl.String),
        name=pl.format("Simulated {} {}", "category", number.over("category")),
    )
    return Wildlife(
        simulate(preset("bear"), settings, sites).fixes,
        pl.concat([POIS.to_frame(), known], how="diagonal"),
    )


def _meadow(centre: complex, random: np.random.Generator) -> shapely.Polygon:
    around = np.exp(2j * np.pi * np.arange(9) / 9)
    return shapely.Polygon(_degrees(centre + MEADOW_M * random.uniform(0.8, 1.3, 9) * around))


def _degrees(positions: ArrayLike) -> plane.Floats:
    return np.column_stack(plane.to_globe(np.asarray(positions), DEFAULT_ORIGIN))
