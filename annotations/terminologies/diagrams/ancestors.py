"""A concept under its ancestors, in layers (Sugiyama's method)."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

import numpy as np

from annotations.terminologies.diagrams.shapes import Box, Drawing, Point, arrow, wrap
from annotations.terminologies.models import Concept
from scoring.terminology import EdgeKind

LAYER_GAP, BOX_GAP, SWEEPS = 34, 14, 7

Place = str | tuple[str, str, int]  # a concept's code, or where the edge between two passes a layer


def _generations(codes: Sequence[str], edges: Sequence[tuple[str, str]]) -> list[list[str]]:
    """From the bottom up, each concept in the first layer that is above all its children."""
    sorter = TopologicalSorter({code: [child for child, parent in edges if parent == code] for code in codes})
    sorter.prepare()
    generations = []
    while ready := sorter.get_ready():
        generations.append(list(ready))
        sorter.done(*ready)
    return generations


def _spread(wanted: Mapping[Place, float], widths: Mapping[Place, int]) -> dict[Place, float]:
    """Keep a layer's places apart, halfway between pushing them all to the right and all to the left."""
    places = sorted(wanted, key=wanted.__getitem__)
    offsets = np.cumsum([0, *((widths[a] + widths[b]) / 2 + BOX_GAP for a, b in pairwise(places))])
    free = np.array([wanted[place] for place in places]) - offsets
    apart = (np.maximum.accumulate(free) + np.minimum.accumulate(free[::-1])[::-1]) / 2 + offsets
    return dict(zip(places, apart.tolist(), strict=True))


def _positions(
    layers: Sequence[Sequence[Place]], routes: Sequence[Sequence[Place]], widths: Mapping[Place, int]
) -> dict[Place, float]:
    """Sweep up and down, moving each place to the middle of its neighbours in the layer before."""
    above, below = defaultdict(list), defaultdict(list)
    for lower, upper in (pair for route in routes for pair in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    x = dict.fromkeys(widths, 0.0)
    for sweep in range(SWEEPS):
        neighbours, order = (above, layers[::-1]) if sweep % 2 else (below, layers)
        for layer in order:
            x |= _spread({place: fmean(x[other] for other in neighbours[place] or [place]) for place in layer}, widths)
    return x


def draw_ancestors(concepts: Sequence[Concept]) -> Drawing:
    """The first of `concepts` is at the bottom, and each of the others is a parent of an earlier one."""
    boxes = {c.code: Box(c, wrap(c.label, 22, 3), "" if at else "end") for at, c in enumerate(concepts)}
    edges = [(c.code, parent["code"]) for c in concepts for parent in c.parents if parent["code"] in boxes]
    generations = _generations(list(boxes), edges)
    level = {code: at for at, codes in enumerate(generations) for code in codes}

    layers: list[list[Place]] = [list(codes) for codes in generations]
    routes: list[list[Place]] = []
    for child, parent in edges:
        passes = [(child, parent, at) for at in range(level[child] + 1, level[parent])]
        for place in passes:
            layers[place[2]].append(place)
        routes.append([child, *passes, parent])
    widths = {place: boxes[place].width if isinstance(place, str) else 0 for layer in layers for place in layer}
    x = _positions(layers, routes, widths)

    bands, floor = [], 0
    for codes in generations:
        height = max(boxes[code].height for code in codes)
        for code in codes:
            boxes[code].x, boxes[code].y = x[code], floor - height / 2
        bands.append((floor, floor - height))
        floor -= height + LAYER_GAP

    def port(box: Box, towards: Place) -> float:
        """Edges meet a box on the side that they come from, so that their heads stay apart."""
        reach = box.width / 2 - 14
        return box.x + max(-reach, min(reach, (x[towards] - box.x) / 4))

    arrows = []
    for (child, parent), route in zip(edges, routes, strict=True):
        start, end = port(boxes[child], route[1]), port(boxes[parent], route[-2])
        points: list[Point] = [(start, boxes[child].top), (start, bands[level[child]][1])]
        points += [(x[place], y) for at, place in enumerate(route[1:-1], level[child] + 1) for y in bands[at]]
        arrows.append(arrow([*points, (end, boxes[parent].bottom)], True, EdgeKind.IS_A))
    return Drawing(list(boxes.values()), arrows)
