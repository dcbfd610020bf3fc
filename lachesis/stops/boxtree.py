"""Find the latest fix that lies too far from a given one, without measuring to them all.

Consecutive fixes are boxed in leaves, and the leaves in a binary tree. A box whose farthest corner
is near enough clears every fix inside. Time order gives tight boxes for nearly all real tracks, and
needs no sorting. Where it does not (a position that hops among a few spots, say), a subtree that
has cost more to search than it would to sort is regrouped by place, into a k-d tree.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from lachesis.stops.selection import select
from lachesis.stops.sphere import Floats, Integers, Points, chord2

LEAF = 16
# A subtree is regrouped once searches have read it this many times over.
PATIENCE = 32
_NEVER_AGAIN = -(2**62)

# Searches allocate nothing, and counting references to the tree's arrays would double their cost.
searching_kernel = njit(cache=True, nogil=True, _nrt=False)  # type: ignore[call-overload]


class BoxTree(NamedTuple):
    """Node 1 is the root, node k has children 2k and 2k + 1, and leaves fill the second half."""

    points: Points
    order: Integers  # the fixes, leaf after leaf
    boxes: Floats  # for each node, the least x, y and z, then the greatest
    latest: Integers  # the last fix under each node
    effort: Integers  # leaves read by the searches that began at each node
    pending: Integers  # the stack of a search


@njit(cache=True, nogil=True)
def plant(points: Points) -> BoxTree:
    count, leaves = points.shape[1], 1
    while leaves * LEAF < count:
        leaves *= 2
    tree = BoxTree(
        points,
        np.arange(count),
        np.empty((2 * leaves, 6)),
        np.empty(2 * leaves, np.int64),
        np.zeros(2 * leaves, np.int64),
        np.empty(64, np.int64),
    )
    _fit_boxes(tree, leaves, count // LEAF)
    return tree


@searching_kernel
def latest_beyond(tree: BoxTree, fix: int, limit2: float, first: int, end: int) -> int:
    """The last fix in `range(first, end)` whose squared chord to `fix` is over the limit.

    Gives `first - 1` if there is none. From one call to the next, `end` must not decrease: a
    regrouped subtree can only be searched whole.
    """
    points, order, boxes, latest, effort, pending = tree
    leaves, unsearched = len(latest) // 2, end // LEAF
    for other in range(end - 1, max(first, unsearched * LEAF) - 1, -1):
        if chord2(points, fix, other) > limit2:
            return other

    x, y, z = points[0, fix], points[1, fix], points[2, fix]
    found = first - 1
    root, width = leaves + unsearched - 1, 1
    while found < first < unsearched * LEAF:
        # Take the largest subtree that ends where the last one began.
        while not unsearched & width:
            root, width = root // 2, width * 2
        pending[0], depth = root, 1
        while depth:
            depth -= 1
            node = pending[depth]
            dx = max(x - boxes[node, 0], boxes[node, 3] - x)
            dy = max(y - boxes[node, 1], boxes[node, 4] - y)
            dz = max(z - boxes[node, 2], boxes[node, 5] - z)
            if dx * dx + dy * dy + dz * dz <= limit2 or latest[node] <= found:
                continue
            if node < leaves:
                later = 2 * node + (latest[2 * node + 1] > latest[2 * node])
                pending[depth], pending[depth + 1] = later ^ 1, later
                depth += 2
                continue
            effort[root] += 1
            for slot in range((node - leaves) * LEAF, (node - leaves + 1) * LEAF):
                if order[slot] > found and chord2(points, fix, order[slot]) > limit2:
                    found = order[slot]
        unsearched -= width
        if effort[root] > PATIENCE * width:
            _regroup(tree, unsearched, width)
            effort[root] = _NEVER_AGAIN
        root -= 1
    return found


@njit(cache=True, nogil=True)
def _fit_boxes(tree: BoxTree, start: int, count: int) -> None:
    """Box `count` leaves from node `start` on, and every node that they wholly fill."""
    points, order, boxes, latest, _, _ = tree
    for node in range(start, start + count):
        slot = (node - len(latest) // 2) * LEAF
        last = order[slot]
        x0, y0, z0 = x1, y1, z1 = points[0, last], points[1, last], points[2, last]
        for step in range(1, LEAF):
            fix = order[slot + step]
            x, y, z = points[0, fix], points[1, fix], points[2, fix]
            x0, y0, z0 = min(x0, x), min(y0, y), min(z0, z)
            x1, y1, z1 = max(x1, x), max(y1, y), max(z1, z)
            last = max(last, fix)
        boxes[node, 0], boxes[node, 1], boxes[node, 2] = x0, y0, z0
        boxes[node, 3], boxes[node, 4], boxes[node, 5] = x1, y1, z1
        latest[node] = last
    while count > 1:
        start, count = start // 2, count // 2
        for node in range(start, start + count):
            left, right = 2 * node, 2 * node + 1
            latest[node] = max(latest[left], latest[right])
            for axis in range(3):
                boxes[node, axis] = min(boxes[left, axis], boxes[right, axis])
                boxes[node, axis + 3] = max(boxes[left, axis + 3], boxes[right, axis + 3])


@njit(cache=True, nogil=True)
def _regroup(tree: BoxTree, first_leaf: int, width: int) -> None:
    """Split each node of a subtree across its longest side, from the top down."""
    boxes, start = tree.boxes, len(tree.latest) // 2 + first_leaf
    span = width
    while span > 1:
        for leaf in range(first_leaf, first_leaf + width, span):
            box = boxes[(start - first_leaf + leaf) // span]
            longest = 0
            for axis in range(1, 3):
                if box[axis + 3] - box[axis] > box[longest + 3] - box[longest]:
                    longest = axis
            fixes = tree.order[leaf * LEAF : (leaf + span) * LEAF]
            select(fixes, tree.points[longest], len(fixes) // 2)
        _fit_boxes(tree, start, width)
        span //= 2
