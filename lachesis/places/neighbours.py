"""A k-d tree that lists a point's neighbours one at a time, while points are switched on and off.

SciPy's tree cannot drop points, and clustering drops nearly all of them.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from lachesis.places.geometry import Floats, Indices, squared_chord

MAX_LEAF_POINTS = 16
NOBODY = -1


class Tree(NamedTuple):
    """Node 1 is the root, and node n has the children 2n and 2n + 1."""

    points: Floats
    leaves: Indices  # each leaf's points, padded with NOBODY
    leaf_of: Indices  # each point's node
    low: Floats  # each node's box
    high: Floats
    is_on: Indices  # 1 or 0 for each point
    count_on: Indices  # for each node


def build_tree(points: Floats) -> Tree:
    """Index one or more points, all of them switched off."""
    count, axes = points.shape
    depth = ((count - 1) // MAX_LEAF_POINTS).bit_length()
    leaf_count = 2**depth
    # Repeating a few points makes all nodes of a level one size, so a level is split in one call.
    slots: Indices = np.arange(-(-count // leaf_count) * leaf_count)
    by_axis = np.ascontiguousarray(points[slots % count].T)
    low, high = np.zeros((2, 2 * leaf_count, axes))
    for level in range(depth + 1):
        slots = slots.reshape(2**level, -1)
        nodes = slice(2**level, 2 ** (level + 1))
        held = by_axis.take(slots, axis=1)
        low[nodes], high[nodes] = held.min(axis=2).T, held.max(axis=2).T
        if level < depth:
            widest = held[(high[nodes] - low[nodes]).argmax(axis=1), np.arange(2**level)]
            slots = np.take_along_axis(slots, widest.argpartition(slots.shape[1] // 2), axis=1)
    leaf_of = leaf_count + slots.argsort(axis=None)[:count] // slots.shape[1]
    leaves = np.where(slots < count, slots, NOBODY)
    is_on, count_on = np.zeros(count, np.int64), np.zeros(2 * leaf_count, np.int64)
    return Tree(points, leaves, leaf_of, low, high, is_on, count_on)


@njit(cache=True, nogil=True)
def switch(tree: Tree, point: int, on: bool) -> None:
    change = on - tree.is_on[point]
    tree.is_on[point] += change
    node = tree.leaf_of[point]
    while node:
        tree.count_on[node] += change
        node //= 2


@njit(cache=True, nogil=True)
def next_neighbour(
    tree: Tree, point: int, after: tuple[float, int], squared_reach: float
) -> tuple[float, int]:
    """The least (squared chord, neighbour) that follows `after`, or NOBODY if none is in reach."""
    points, leaves, _, low, high, is_on, count_on = tree
    best = (squared_reach, len(points))
    # The point's own leaf comes first, then ever more distant branches.
    own = branch = tree.leaf_of[point]
    while branch:
        node = branch
        while True:
            gap = 0.0
            for axis in range(points.shape[1]):
                at = points[point, axis]
                gap += max(low[node, axis] - at, at - high[node, axis], 0.0) ** 2
            if count_on[node] and gap <= best[0]:
                if node < len(leaves):
                    node *= 2
                    continue
                for slot in range(leaves.shape[1]):
                    other = leaves[node - len(leaves), slot]
                    if other != NOBODY and other != point and is_on[other]:
                        found = (squared_chord(points, point, other), other)
                        if after < found < best:
                            best = found
            while node != branch and node % 2:
                node //= 2
            if node == branch:
                break
            node += 1
        branch = own ^ 1 if own > 1 else 0
        own //= 2
    return best if best[1] < len(points) else (squared_reach, NOBODY)
