"""Delivery vans on the streets of an invented town, some of which are taken off their rounds."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from lachesis.simulate.fleet.streets import Streets
from lachesis.simulate.plane import Floats, Origin, gps_error, to_fixes, to_globe
from lachesis.tables.fixes import TIME

DAY_S = 86_400
MONDAY = datetime(2025, 3, 3, tzinfo=UTC)
ORIGIN: Origin = (5.6, 52.45)
CUSTOMERS = 16  # on a van's books
SHARE_VISITED = 0.75  # each day
DISTRICT_M = 2_000
HIDEOUT_M = (3_000, 7_000)  # from where the van leaves its round
HIDDEN_S = 2 * 3_600

# `start` is when the van set off for its hideout at `lon` and `lat`, and `end` when it got back.
DIVERSIONS = pl.Schema(
    {"subject": pl.String(), "start": TIME, "end": TIME, "lon": pl.Float64(), "lat": pl.Float64()}
)


@dataclass(frozen=True)
class Habits:
    """How far ordinary days differ from each other."""

    new_addresses: float = 0.05  # the share of deliveries that go somewhere new in the district
    traffic: float = 0.15  # the spread of each street's log travel time from day to day
    gps_error_m: float = 10
    interval_s: float = 60
    lost_fixes: float = 0.02


USUAL = Habits()
DIFFICULTIES = {
    "easy": Habits(new_addresses=0, traffic=0.05, gps_error_m=5, interval_s=30, lost_fixes=0),
    "usual": USUAL,
    "hard": Habits(new_addresses=0.3, traffic=0.4, gps_error_m=25, lost_fixes=0.1),
    "sparse": Habits(interval_s=300),
}


class Fleet(NamedTuple):
    fixes: pl.DataFrame
    diversions: pl.DataFrame


def delivery_fleet(
    *,
    vans: int = 6,
    days: int = 14,
    diversions: int = 1,
    diverted_days: int = 1,
    habits: Habits | None = USUAL,
    start: datetime = MONDAY,
    name: str = "Van",
    seed: int = 0,
) -> Fleet:
    """Simulate daily rounds from one depot, where the trackers are off overnight.

    `diversions` of the rounds in the last `diverted_days` are cut short. With `habits=None`,
    every address is new and anywhere in town.
    """
    random = np.random.default_rng(seed)
    streets = Streets.laid_out(random)
    rounds = [(van, day) for day in range(days - diverted_days, days) for van in range(vans)]
    diverted = {rounds[at] for at in random.choice(len(rounds), diversions, replace=False)}
    fixes, truth = [], []
    for number in range(vans):
        van = _Van(streets, habits, np.random.default_rng([seed, number]))
        subject = f"{name} {number + 1:0{len(str(vans))}}"
        seen = []
        for day in range(days):
            van.begin(start.timestamp() + day * DAY_S + van.random.normal(7, 0.3) * 3_600)
            if (number, day) in diverted:
                truth.append((subject, *van.divert()))
            else:
                van.deliver(van.addresses)
                van.go_home()
            seen.append(van.observed())
        unix_s, positions = map(np.concatenate, zip(*seen, strict=True))
        fixes.append(to_fixes(subject, unix_s, positions, ORIGIN))
    return Fleet(pl.concat(fixes), pl.DataFrame(truth, DIVERSIONS, orient="row"))


def diverted_pallet() -> Fleet:
    """The demo's: four pallets go out daily for two weeks, and on the last day one is taken."""
    return delivery_fleet(vans=4, name="Pallet")


class _Van:
    def __init__(
        self, streets: Streets, habits: Habits | None, random: np.random.Generator
    ) -> None:
        self.streets, self.habits, self.random = streets, habits or USUAL, random
        centre = random.choice(streets.between(streets.depot, 2_000, 4_500))
        self.district = streets.between(centre, 0, DISTRICT_M if habits else np.inf)
        self.new_addresses = habits.new_addresses if habits else 1
        customers = random.choice(self.district, CUSTOMERS, replace=False)
        bearings = np.angle(streets.corners[customers] - streets.corners[centre])
        self.customers = customers[bearings.argsort()]
        self.liking = random.lognormal(0, 0.2, len(streets.seconds))

    def begin(self, unix_s: float) -> None:
        random = self.random
        self.slowness = random.lognormal(0, self.habits.traffic, len(self.liking))
        self.find_way = self.streets.router(self.slowness * self.liking)
        addresses = self.customers[random.random(CUSTOMERS) < SHARE_VISITED]
        is_new = random.random(len(addresses)) < self.new_addresses
        self.addresses = np.where(is_new, random.choice(self.district, len(addresses)), addresses)
        # The van is at each of these corners at each of these times.
        self.times, self.corners = [unix_s], [self.streets.depot]
        self.wait(random.uniform(600, 1_200))

    def deliver(self, addresses: np.ndarray) -> None:
        for address in addresses:
            self.drive_to(address)
            self.wait(self.random.lognormal(np.log(480), 0.45))

    def go_home(self) -> None:
        self.drive_to(self.streets.depot)
        self.wait(self.random.uniform(600, 1_200))

    def divert(self) -> tuple[datetime, datetime, float, float]:
        self.deliver(self.addresses[: self.random.integers(1, max(len(self.addresses), 2))])
        start = self.times[-1]
        hideout = self.random.choice(self.streets.between(self.corners[-1], *HIDEOUT_M))
        self.drive_to(hideout)
        self.wait(HIDDEN_S)
        self.go_home()
        lon, lat = to_globe(self.streets.corners[[hideout]], ORIGIN)
        began, ended = (datetime.fromtimestamp(int(each), UTC) for each in (start, self.times[-1]))
        return began, ended, lon[0], lat[0]

    def wait(self, seconds: float) -> None:
        self.times.append(self.times[-1] + seconds)
        self.corners.append(self.corners[-1])

    def drive_to(self, corner: int) -> None:
        for street, reached in self.find_way(self.corners[-1], corner):
            self.times.append(self.times[-1] + self.streets.seconds[street] * self.slowness[street])
            self.corners.append(reached)
            if self.random.random() < 0.12:  # a red light
                self.wait(self.random.uniform(5, 50))

    def observed(self) -> tuple[Floats, np.ndarray]:
        unix_s = np.arange(self.times[0], self.times[-1], self.habits.interval_s).round()
        unix_s = unix_s[self.random.random(len(unix_s)) >= self.habits.lost_fixes]
        positions = np.interp(unix_s, self.times, self.streets.corners[self.corners])
        return unix_s, positions + gps_error(self.random, self.habits.gps_error_m, len(unix_s))
