"""Map tiles that show how many fixes fall on each pixel, or their mean time or speed."""

from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray
from PIL import Image, ImageColor

from lachesis.maps.atlas import Atlas, Choice
from lachesis.maps.plane import interleave

TILE_BITS = 9
MAX_LEVEL = 20
# From this level on, fixes seldom touch, and get four pixels each so that they can be seen.
COARSE_LEVEL = 13
FULL_COUNT = 1_000

# Each runs from light to dark, and so reads in any kind of colour vision.
RAMPS = {
    "count": ["#8fb8de", "#5b86c4", "#4c4fa3", "#3d1f6e", "#1c0a33"],
    "time": ["#c2c935", "#4fb06d", "#21868c", "#35528b", "#440154"],
    "speed": ["#f0b23e", "#e8703a", "#bf3565", "#781c6d", "#240c4f"],
}
_HUES, _OPACITIES = 32, 8


@dataclass(frozen=True)
class Shading:
    """What colour stands for, and the values at the two ends of its ramp."""

    by: Literal["count", "time", "speed"] = "count"
    low: float = 0
    high: float = 1


def render_tile(
    atlas: Atlas, choice: Choice, level: int, x: int, y: int, shading: Shading
) -> bytes:
    """A PNG of one of the world's 2^level × 2^level tiles."""
    bits = TILE_BITS - (level >= COARSE_LEVEL)
    counts, sums = tally(atlas, choice, level, x, y, bits, shading.by)
    filled = np.flatnonzero(counts)
    crowding = np.log(counts[filled]) / np.log(FULL_COUNT)
    shade = crowding
    if shading.by != "count":
        shade = (sums[filled] / counts[filled] - shading.low) / max(
            shading.high - shading.low, 1e-9
        )
    hue = np.rint(shade.clip(0, 1) * (_HUES - 1))
    opacity = 1 + np.rint((2 * crowding).clip(0, 1) * (_OPACITIES - 2))
    pixels = np.zeros(len(counts), np.uint8)
    pixels[filled] = opacity * _HUES + hue

    image, file = Image.fromarray(pixels[_pixel_codes(bits)]), BytesIO()
    image.putpalette(_palette(shading.by), "RGBA")
    image.save(file, "png", compress_level=1)
    return file.getvalue()


def tally(
    atlas: Atlas, choice: Choice, level: int, x: int, y: int, bits: int, by: str = "count"
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Each pixel's number of fixes, and the sum of their times or speeds, in Morton order."""
    spare = 2 * (32 - level)
    first = int(interleave(x, y)) << spare
    last = first + 2**spare - 1
    counts, sums = np.zeros(4**bits, np.uint32), np.zeros(4**bits)
    subjects = None if choice.subjects is None else set(choice.subjects)
    for shard in atlas.shards:
        wanted = np.array([subjects is None or name in subjects for name in shard.tracks], bool)
        if not wanted.any():
            continue
        rows = slice(
            shard.code.searchsorted(np.uint64(first)),
            shard.code.searchsorted(np.uint64(last), "right"),
        )
        columns = (shard.code[rows], shard.member[rows], shard.time[rows], shard.speed[rows])
        shift, summed = np.uint64(spare - 2 * bits), ("count", "time", "speed").index(by)
        _add(*columns, wanted, choice.start, choice.end, shift, summed, counts, sums)
    return counts, sums


@njit(cache=True, nogil=True)
def _add(
    code: np.ndarray,
    member: np.ndarray,
    time: np.ndarray,
    speed: np.ndarray,
    wanted: np.ndarray,
    start: int,
    end: int,
    shift: np.uint64,
    summed: int,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    mask = np.uint64(len(counts) - 1)
    for row in range(len(code)):
        pixel = (code[row] >> shift) & mask
        # Multiplied, not tested: in spatial order, a branch on time or subject is a coin toss.
        counted = wanted[member[row]] & (time[row] >= start) & (time[row] < end)
        counts[pixel] += counted
        if summed:
            sums[pixel] += counted * (time[row] if summed == 1 else speed[row])


@cache
def _pixel_codes(bits: int) -> NDArray[np.intp]:
    side = np.arange(2**bits)
    return interleave(side[None, :], side[:, None]).astype(np.intp)


@cache
def _palette(ramp: str) -> bytes:
    stops = np.array([ImageColor.getrgb(colour) for colour in RAMPS[ramp]])
    along = np.linspace(0, len(stops) - 1, _HUES)
    hues = np.column_stack([np.interp(along, range(len(stops)), channel) for channel in stops.T])
    opacities = np.r_[0, np.linspace(165, 255, _OPACITIES - 1)].repeat(_HUES)
    return np.c_[np.tile(hues, (_OPACITIES, 1)), opacities].astype(np.uint8).tobytes()
