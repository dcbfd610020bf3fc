"""Labelled tracks: walk a model's animal, and record it as a collar would."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, time

import numpy as np
import polars as pl
import shapely

from lachesis.activities.tables import POIS
from lachesis.errors import InputError
from lachesis.simulate import plane
from lachesis.simulate.animals.fitting import fit, recorded_interval_s
from lachesis.simulate.animals.model import MovementModel, preset
from lachesis.simulate.animals.settings import DEFAULT_ORIGIN, DEFAULT_START, Settings
from lachesis.simulate.animals.walking import Walk, walk
from lachesis.simulate.plane import Origin, Positions

DAY_S = 86_400
MAX_FIXES = 10_000_000
# Of more POIs than this, those nearest the origin are visited.
MAX_POIS = 2_000


@dataclass(frozen=True)
class Simulation:
    fixes: pl.DataFrame  # arranged tracks, with the truth in `mode`: "stop" or "move"
    sites: pl.DataFrame  # the `lon` and `lat` of each place at which anyone stopped

    @property
    def pois(self) -> pl.DataFrame:
        """The sites, as the input that analyses take."""
        points = shapely.to_wkb(shapely.points(self.sites.to_numpy()))
        named = pl.DataFrame({"geometry": pl.Series(points.tolist(), dtype=pl.Binary)})
        named = named.with_columns(poi=pl.row_index().cast(pl.String), category=pl.lit("site"))
        return pl.concat([POIS.to_frame(), named], how="diagonal")


def generate(
    settings: Settings, like: pl.DataFrame | None = None, pois: pl.DataFrame | None = None
) -> Simulation:
    """Simulate the preset, or the subject whose cleaned fixes are `like`, over any POIs given."""
    if like is None:
        return simulate(preset(settings.preset), settings, pois)
    model = fit(like)
    lon, lat = plane.middle_of(like["lon"].to_numpy(), like["lat"].to_numpy())
    as_recorded = {
        "interval_s": int(recorded_interval_s(like)),
        "start": like["time"][0].date(),
        "lon": lon,
        "lat": lat,
    }
    left_open = {key: each for key, each in as_recorded.items() if getattr(settings, key) is None}
    return simulate(model, settings.model_copy(update=left_open), pois)


def simulate(
    model: MovementModel, settings: Settings, pois: pl.DataFrame | None = None
) -> Simulation:
    seconds = np.arange(0, settings.days * DAY_S, _checked_interval_s(model, settings))
    count = math.floor(seconds[-1] / model.interval_s) + 2
    origin, targets = _ground(settings, pois)
    start_s = datetime.combine(settings.start or DEFAULT_START, time(), UTC).timestamp()
    tracks, sites = [], []
    for number, random in enumerate(np.random.default_rng(settings.seed).spawn(settings.subjects)):
        walked = walk(model, targets, count, random)
        truth, stopped = _sample(walked, seconds / model.interval_s)
        recorded = truth + plane.gps_error(random, settings.noise_m, len(truth))
        subject = f"{settings.name}-{number + 1:0{len(str(settings.subjects))}}"
        modes = pl.Series("mode", ["move", "stop"], pl.Categorical).gather(stopped.view(np.uint8))
        tracks.append(plane.to_fixes(subject, start_s + seconds, recorded, origin).hstack([modes]))
        sites.append(walked.sites)
    lon, lat = plane.to_globe(np.unique(np.concatenate(sites)), origin)
    return Simulation(pl.concat(tracks).rechunk(), pl.DataFrame({"lon": lon, "lat": lat}))


def _checked_interval_s(model: MovementModel, settings: Settings) -> float:
    interval_s = settings.interval_s or model.interval_s
    size = settings.subjects * settings.days * DAY_S / min(interval_s, model.interval_s)
    if size > MAX_FIXES:
        raise InputError(
            f"That would take {size:,.0f} positions, and the limit is {MAX_FIXES:,}. "
            "Ask for fewer animals, fewer days or a longer time between fixes."
        )
    return interval_s


def _ground(settings: Settings, pois: pl.DataFrame | None) -> tuple[Origin, Positions]:
    """The origin of the flat map, and a point on each POI there."""
    given = None if settings.lon is None or settings.lat is None else (settings.lon, settings.lat)
    if pois is None:
        return given or DEFAULT_ORIGIN, np.empty(0, complex)
    points = shapely.point_on_surface(shapely.from_wkb(pois["geometry"].to_numpy()))
    lon, lat = np.unique(shapely.get_coordinates(points), axis=0).T
    if len(lon) < 2:
        raise InputError(f"It takes two POIs to travel between, and there are {len(lon)}.")
    nearest = np.argsort(abs(plane.to_plane(lon, lat, given or plane.middle_of(lon, lat))))
    lon, lat = lon[nearest[:MAX_POIS]], lat[nearest[:MAX_POIS]]
    origin = plane.middle_of(lon, lat)
    return origin, plane.to_plane(lon, lat, origin)


def _sample(walked: Walk, moments: plane.Floats) -> tuple[Positions, np.ndarray]:
    """Where the animal is at moments counted in steps, and whether it is at a stop.

    It goes straight from each position to the next. So the fix rate changes what is seen of a
    walk, and not the walk.
    """
    before, after = np.floor(moments).astype(int), np.ceil(moments).astype(int)
    start, end = walked.positions[before], walked.positions[after]
    stopped = (walked.stops[before] >= 0) & (walked.stops[before] == walked.stops[after])
    return start + (moments - before) * (end - start), stopped
