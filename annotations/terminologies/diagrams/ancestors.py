"""A concept under its ancestors, in layers (Sugiyama's method, with networkx for the layering)."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import networkx as nx
from scipy.optimize import isotonic_regression

from annotations.terminologies.diagrams.shapes import Box, Drawing, Point, arrow, wrap
from annotations.terminologies.models import Concept
from scoring.terminology import EdgeKind

LAYER_GAP, BOX_GAP, SWEEPS = 34, 14, 6

Place = str | tuple[str, str, int]  # a concept's code, or where the edge between two passes a layer


def _place(layer: list[Place], wanted: Mapping[Place, float], widths: Mapping[Place, int]) -> dict[Place, float]:
    """Sort a layer by where its places want to be, and move them as little as keeps them apart."""
    layer.sort(key=wanted.__getitem__)
    offsets = [0.0]
    for before, after in pairwise(layer):
        offsets.append(offsets[-1] + (widths[before] + widths[after]) / 2 + BOX_GAP)
    fitted = isotonic_regression([wanted[place] - offset for place, offset in zip(layer, offsets, strict=True)]).x
    return {place: float(x + offset) for place, x, offset in zip(layer, fitted, offsets, strict=True)}


def draw_ancestors(concepts: Sequence[Concept]) -> Drawing:
    """The first of `concepts` is at the bottom, and each of the others is a parent of an earlier one."""
    boxes = {c.code: Box(c, wrap(c.label, 22, 3), "" if at else "end") for at, c in enumerate(concepts)}
    edges = [(c.code, parent["code"]) for c in concepts for parent in c.parents if parent["code"] in boxes]
    hierarchy: nx.DiGraph[str] = nx.DiGraph(edges)
    hierarchy.add_nodes_from(boxes)
    generations = list(nx.topological_generations(hierarchy))
    level = {code: at for at, codes in enumerate(generations) for code in codes}

    layers: list[list[Place]] = [list(codes) for codes in generations]
    routes: list[list[Place]] = []
    graph: nx.DiGraph[Place] = nx.DiGraph()
    graph.add_nodes_from(boxes)
    for child, parent in edges:
        passes = [(child, parent, at) for at in range(level[child] + 1, level[parent])]
        for place in passes:
            layers[place[2]].append(place)
        routes.append([child, *passes, parent])
        graph.add_edges_from(pairwise(routes[-1]))

    widths = {place: boxes[place].width if isinstance(place, str) else 0 for place in graph}
    x = dict.fromkeys(graph, 0.0)
    for sweep in range(SWEEPS):
        neighbours = graph.succ if sweep % 2 else graph.pred
        for layer in reversed(layers) if sweep % 2 else layers:
            wanted = {place: fmean([x[other] for other in neighbours[place]] or [x[place]]) for place in layer}
            x |= _place(layer, wanted, widths)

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
