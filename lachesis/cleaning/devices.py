"""A second device that reports while the subject's main one does, like a tablet left at home."""

import numpy as np
from numba import njit

from lachesis.cleaning.survivors import DAY_S, MINUTE_S, Indices, Mask, Survivors, apart_m

# A device is still tracking through a pause of this many of its usual intervals, or this long.
GAP_INTERVALS = 3.0
SHORT_PAUSE_S = 10 * MINUTE_S
UNMOVED_M = 200.0


def find_second_devices(fixes: Survivors, devices: Indices) -> Mask:
    """Where devices overlap, spare the one with the most fixes, or else the earliest."""
    device = devices[fixes.row]
    flagged = np.zeros(len(device), np.bool_)
    changes = np.flatnonzero(device[1:] != device[:-1]) + 1
    changes = changes[~np.isnan(fixes.step_m[changes])]
    tracked, paused = np.zeros_like(flagged), np.zeros_like(flagged)
    for subject in np.unique(fixes.subjects_at(changes)):
        track = fixes.track(subject)
        order = np.argsort(device[track], kind="stable") + track.start
        each_device = np.split(order, np.flatnonzero(np.diff(device[order])) + 1)
        for own in sorted(each_device, key=lambda own: (-len(own), own[0])):
            interval_s = np.median(np.diff(fixes.time_s[own])) if len(own) > 1 else 0.0
            pause_s = max(SHORT_PAUSE_S, GAP_INTERVALS * float(interval_s))
            _yield_then_claim(fixes, own, pause_s, tracked, paused, flagged)
    return flagged


@njit(cache=True, nogil=True)
def _yield_then_claim(
    fixes: Survivors, own: Indices, pause_s: float, tracked: Mask, paused: Mask, flagged: Mask
) -> None:
    """Flag the fixes that a better device has claimed, and claim the time between the rest."""
    lon, lat = fixes.lon, fixes.lat
    overlapped = spared = -1
    for fix in own:
        if tracked[fix]:
            flagged[fix], overlapped = True, fix
        elif paused[fix] and overlapped >= 0 and apart_m(lon, lat, overlapped, fix) < UNMOVED_M:
            flagged[fix] = True
        else:
            if spared >= 0:
                silence_s = fixes.time_s[fix] - fixes.time_s[spared]
                if silence_s <= pause_s:
                    tracked[spared:fix] = True
                elif silence_s <= DAY_S:
                    paused[spared:fix] = True
            spared = fix
