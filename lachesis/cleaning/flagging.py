"""Apply the rules to a table of tracks. Each rule sees only what the ones before it spared."""

import time
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lachesis.cleaning.devices import find_second_devices
from lachesis.cleaning.ends import find_far_off_ends
from lachesis.cleaning.frozen import find_frozen
from lachesis.cleaning.poor import find_poor_fixes
from lachesis.cleaning.repeats import find_repeated_times
from lachesis.cleaning.rules import Rules
from lachesis.cleaning.speeds import find_impossible_speeds
from lachesis.cleaning.spikes import find_spikes
from lachesis.cleaning.survivors import DAY_S, Indices, Mask, Survivors
from lachesis.tables.fixes import OPTIONAL, TIME, VOUCHED, Flag
from lachesis.tables.tracks import bounds

DEFAULT_RULES = Rules()
CODES = {flag: code for code, flag in enumerate(Flag, start=1)}
# Whole subjects are scanned about this many fixes at a time, which bounds the working memory.
SLAB_FIXES = 65_536


def flag_fixes(tracks: pl.DataFrame, rules: Rules = DEFAULT_RULES) -> pl.DataFrame:
    """Give arranged tracks back with `flag` filled. Flags that came with the rows stand.

    A fix that is `VOUCHED` for ends up unflagged, whatever the file or the rules
    say. It changes no other fix's flag.
    """
    if "flag" in tracks.columns:
        flags = tracks["flag"].cast(OPTIONAL["flag"])
    else:
        flags = pl.Series("flag", dtype=OPTIONAL["flag"]).clear(tracks.height)
    if rules.clean and tracks.height:
        codes = _apply_rules(tracks, rules)
        if flags.null_count() < tracks.height:
            codes[flags.is_not_null().to_numpy()] = 0
        rows = np.flatnonzero(codes > 0)
        flags.scatter(rows, pl.Series(list(Flag), dtype=OPTIONAL["flag"]).gather(codes[rows] - 1))
    if tracks.schema.get(VOUCHED) == pl.Boolean:
        flags.scatter(tracks[VOUCHED].arg_true(), None)
    return tracks.with_columns(flags)


def _apply_rules(tracks: pl.DataFrame, rules: Rules) -> NDArray[np.uint8]:
    subject_bounds = bounds(tracks)
    time_us = tracks["time"].cast(TIME).to_physical().to_numpy()
    lon, lat = tracks["lon"].to_numpy(), tracks["lat"].to_numpy()

    codes = np.zeros(tracks.height, np.uint8)
    codes[find_poor_fixes(tracks, subject_bounds, rules)] = CODES[Flag.POOR_FIX]
    # A day's grace, for a local time that was read as UTC.
    codes[time_us > int((time.time() + DAY_S) * 1e6)] = CODES[Flag.FUTURE_TIME]
    flagged = codes > 0
    if "flag" in tracks.columns:
        flagged |= tracks["flag"].is_not_null().to_numpy()

    scans = list(_scans(tracks, rules))
    for slab in _slabs(subject_bounds):
        fixes = Survivors.of(time_us, lon, lat, slab, flagged)
        for flag, scan in scans:
            found = np.flatnonzero(scan(fixes))
            codes[fixes.row[found]] = CODES[flag]
            fixes = fixes.without(found)
    return codes


def _scans(
    tracks: pl.DataFrame, rules: Rules
) -> Iterator[tuple[Flag, Callable[[Survivors], Mask]]]:
    if rules.flag_second_devices and "device" in tracks.columns:
        devices = tracks["device"].cast(OPTIONAL["device"]).to_physical()
        # No category is given the last code, so it can stand for "unknown".
        codes = devices.fill_null(np.iinfo(np.uint32).max).to_numpy()
        yield Flag.SECOND_DEVICE, lambda fixes: find_second_devices(fixes, codes)
    yield Flag.REPEATED_TIME, find_repeated_times
    if rules.flag_frozen:
        speed_mps = tracks["speed_mps"].to_numpy() if "speed_mps" in tracks.columns else None
        yield Flag.FROZEN, lambda fixes: find_frozen(fixes, speed_mps)
    yield Flag.IMPOSSIBLE_SPEED, lambda fixes: find_impossible_speeds(fixes, rules.max_speed_mps)
    if rules.flag_spikes:
        yield Flag.SPIKE, lambda fixes: find_spikes(fixes, rules.min_spike_m)
    if rules.flag_far_off_ends:
        yield Flag.FAR_OFF_END, find_far_off_ends


def _slabs(subject_bounds: Indices) -> Iterator[Indices]:
    marks = np.arange(0, subject_bounds[-1], SLAB_FIXES)
    edges = np.unique([*np.searchsorted(subject_bounds, marks), len(subject_bounds) - 1])
    return (subject_bounds[first : last + 1] for first, last in pairwise(edges))
