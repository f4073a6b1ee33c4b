"""Whether calls on a cell can be put in an order in which each finds what the one before left.

Take a cell's values for the nodes of a graph, and each call for an edge from the value that it
returned to the one that it stored. Such an order is a trail over all edges, from the cell's first
value to its last. By Euler's theorem there is one exactly if an edge from the last value back to
the first makes every node balanced, and the graph is connected.
"""

import numpy as np

from clcheck.kit.numerics import bits_of
from clcheck.kit.types import Array


def contradiction(first: Array, last: Array, places: Array, found: Array, left: Array) -> str:
    """Why there is no such order for some cell; empty if there is one for each.

    :param first: each cell's value before the calls.
    :param last: and after them.
    :param places: each call's cell.
    :param found: the value that each returned.
    :param left: the value that each must then have stored.
    """
    cells = np.tile(np.concatenate([np.arange(len(first)), places]), 2)
    values = np.concatenate([last, found, first, left])
    ranks = np.unique(bits_of(values), return_inverse=True)[1]
    _, samples, nodes = np.unique(ranks * len(first) + cells, True, True)
    tails, heads = np.split(nodes, 2)
    taken, put = (np.bincount(ends, minlength=len(samples)) for ends in (tails, heads))
    if (taken != put).any():
        node = np.argmax(taken > put)
        cell, value = cells[samples[node]], values[samples[node]]
        return (
            f"cell {cell} came to hold {value} {put[node]} times, but that value was returned or"
            f" left at the end {taken[node]} times; it began as {first[cell]}, and ended as"
            f" {last[cell]} after {np.count_nonzero(places == cell)} calls"
        )
    parts = _components(tails, heads, len(samples))
    if len(strays := np.flatnonzero(parts[tails[len(first) :]] != parts[heads[places]])):
        return (
            f"a call on cell {places[strays[0]]} returned {found[strays[0]]}, which it never held"
        )
    return ""


def _components(tails: Array, heads: Array, count: int) -> Array:
    """For each node, the least one that it is connected with."""
    roots = np.arange(count)
    while ((one := roots[tails]) != (other := roots[heads])).any():
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while (roots != (above := roots[roots])).any():
            roots = above
    return roots
