"""Sampling and medians in linear time, whatever pattern a track has."""

from numba import njit

from lachesis.stops.sphere import Floats, Integers


@njit(cache=True, nogil=True)
def scatter(turn: int, count: int) -> int:
    """Visit `range(count)` in a fixed order that follows no pattern a track could have."""
    return turn * 2_654_435_761 % count  # a prime, so each number comes up once


@njit(cache=True, nogil=True)
def select(items: Integers, key: Floats, rank: int) -> None:
    """Put the item of that rank by key in its place, and lower ones before it (Hoare 1961)."""
    low, high = 0, len(items) - 1
    while low < high:
        pivot = key[items[low + scatter(low + 1, high - low + 1)]]
        left, right = low, high
        while left <= right:
            while key[items[left]] < pivot:
                left += 1
            while key[items[right]] > pivot:
                right -= 1
            if left <= right:
                items[left], items[right] = items[right], items[left]
                left, right = left + 1, right - 1
        if right < rank:
            low = left
        if rank < left:
            high = right
