"""What users bring, simulated with seeds that nothing else uses."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import shapely

import lachesis
from lachesis.simulate.demos.commuters import demo_fixes
from lachesis.simulate.drives import START, Phone, Style, simulate_drive
from lachesis.simulate.fleet import delivery_fleet

SEED = 730_000
SIZES = ("small", "large")
LARGE_TIMES_USUAL = 10
DRIVES_EACH = 8
CATEGORIES = ("berry patch", "day bed", "pond", "meadow")

# By name: `fixes`, and any of the further inputs that analyses take.
Tables = dict[str, pl.DataFrame]


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str  # of its project
    each_has: str
    small: int  # subjects
    usual: int
    simulate: Callable[[int], Tables]

    def subjects(self, size: str) -> int:
        return self.small if size == "small" else LARGE_TIMES_USUAL * self.usual

    def files(self, size: str, folder: Path) -> dict[str, Path]:
        """POIs as CSV, and the other tables as Parquet."""
        folder = folder / f"simulated-{self.name}-{self.subjects(size)}"
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            draft.mkdir(parents=True, exist_ok=True)
            for name, table in self.simulate(self.subjects(size)).items():
                if name == "pois":
                    table.write_csv(draft / "pois.csv")
                else:
                    table.write_parquet(draft / f"{name}.parquet")
            draft.rename(folder)
        return {path.stem: path for path in sorted(folder.iterdir())}

    def rows(self, size: str, folder: Path) -> int:
        """Fixes and samples."""
        files = (path for name, path in self.files(size, folder).items() if name != "pois")
        return sum(pl.scan_parquet(path).select(pl.len()).collect().item() for path in files)


def commuters(count: int) -> Tables:
    """The generator makes four at a time. Each four live in a district of their own."""
    districts = (
        demo_fixes(SEED + number).with_columns(
            pl.format("simulated-{}-{}", pl.lit(f"{number:02}"), "subject").alias("subject"),
            pl.col("lon") + 0.023 * (number % 7),
            pl.col("lat") + 0.017 * (number // 7),
        )
        for number in range(count // 4)
    )
    return {"fixes": pl.concat(districts)}


def bears(count: int) -> Tables:
    made = lachesis.generate(preset="bear", subjects=count, days=365, seed=SEED)
    places = made["pois"].gather_every(2)  # The rest are for the analyst to find.
    lon, lat = shapely.get_coordinates(shapely.from_wkb(places["geometry"].to_numpy())).T
    pois = pl.DataFrame({"category": np.resize(CATEGORIES, len(lon)), "lon": lon, "lat": lat})
    return {
        "fixes": made["fixes"].drop("mode"),
        "pois": pois.with_columns(name=pl.format("Simulated {}", pl.row_index())),
    }


def vans(count: int) -> Tables:
    return {"fixes": delivery_fleet(vans=count, name="Simulated van", seed=SEED).fixes}


def drivers(count: int) -> Tables:
    """The first driver's car also reports its own accelerations."""
    random = np.random.default_rng(SEED)
    styles = [Style.draw(random, 1) for _ in range(count)]
    fixes, samples = [], []
    for driver, trip in product(range(count), range(DRIVES_EACH)):
        drive = simulate_drive(
            f"simulated-{driver:02}",
            START + trip * timedelta(hours=12),
            route=random.uniform(4_000, 10_000),
            style=styles[driver],
            phone=Phone(rate_hz=25),
            events=["brake", "left_turn"],
            seed=random,
        )
        sensed = drive.sensors
        if driver == 0:
            car = drive.truth.select("time", car_longitudinal="longitudinal", car_lateral="lateral")
            sensed = sensed.drop(car.columns[1:]).join_asof(car, on="time")
        fixes.append(drive.fixes)
        samples.append(sensed)
    return {"fixes": pl.concat(fixes), "sensors": pl.concat(samples, how="diagonal_relaxed")}


PEOPLE = Workload("people", "people", "six weeks of phone fixes", 4, 12, commuters)
WILDLIFE = Workload("wildlife", "wildlife", "a year of hourly fixes, among POIs", 1, 10, bears)
FLEET = Workload("fleet", "fleet", "two weeks of rounds, with a fix a minute", 2, 15, vans)
SENSORS = Workload(
    "sensors",
    "people",
    f"{DRIVES_EACH} drives, with GPS at 1 Hz and motion at 25 Hz",
    1,
    2,
    drivers,
)
WORKLOADS = (PEOPLE, WILDLIFE, FLEET, SENSORS)
