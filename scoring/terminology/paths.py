"""Shortest paths over every kind of edge, in either direction and through retired concepts.

Of equally short paths the one with the greatest weight is taken, so results are symmetric and repeatable.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.terminology.concepts import EdgeKind
from scoring.terminology.hierarchy import Positions
from scoring.terminology.release import Terminology

# Table 1 of the similarity paper. A key may also be an edge type, such as "finding site", which overrides its kind.
DEFAULT_WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        EdgeKind.IS_A.value: 1.0,
        EdgeKind.HISTORICAL.value: 0.9,
        EdgeKind.ADDITIONAL.value: 0.7,
        EdgeKind.ATTRIBUTE.value: 0.5,
        EdgeKind.QUALIFIER.value: 0.4,
        EdgeKind.MANDATORY_QUALIFIER.value: 0.3,
    }
)

# A visit is one integer: pair | side | concept | weight so far, in thousandths. One sort then groups the visits to a
# concept and puts the heaviest last.
_CONCEPT, _SIDE, _PAIR = 24, 50, 51
_WEIGHT_BITS = (1 << _CONCEPT) - 1
_CONCEPT_BITS = (1 << _SIDE) - 1 - _WEIGHT_BITS
_CONCEPT_WIDTH = _SIDE - _CONCEPT
_SCALE = 1000
_BATCH = 128
_SLOT_BITS = 20

Visits = NDArray[np.int64]
Result = TypeVar("Result")


class Arc(NamedTuple):
    edge: int  # a row of the release's edges
    forward: bool
    weight: float


@dataclass(frozen=True)
class Step:
    """One edge, walked from `start` to `end`. It reads "start type end" if `forward`, and else "end type start"."""

    start: str
    end: str
    type: str
    kind: EdgeKind
    forward: bool
    weight: float


def _concepts(visits: Visits) -> Positions:
    return (visits & _CONCEPT_BITS) >> _CONCEPT


def _heaviest(visits: Visits, like: Visits) -> tuple[Positions, NDArray[np.bool_]]:
    """Where sorted `visits` holds the heaviest visit to the same place as each of `like`, and whether there is one."""
    at = np.searchsorted(visits, like | _WEIGHT_BITS, side="right") - 1
    return at, (visits[at] ^ like) <= _WEIGHT_BITS


def _slots(visits: Visits) -> Positions:
    """A hash of each visit's pair and concept."""
    hashed = (visits & ~(_WEIGHT_BITS | 1 << _SIDE)).view(np.uint64)
    hashed *= np.uint64(0x9E3779B97F4A7C15)
    hashed >>= np.uint64(64 - _SLOT_BITS)
    return hashed.view(np.int64)


def _meet(reached: Visits, waiting: Visits) -> tuple[Visits, Positions]:
    """The waiting visits that the other side has reached, and the weight of the best path through each.

    Nearly all visits meet nothing, and a hash table rules them out faster than a sort would.
    """
    slots, taken = _slots(waiting), np.zeros(1 << _SLOT_BITS, dtype=np.bool_)
    taken[slots] = True
    arrivals = _slots(reached)
    likely = np.flatnonzero(taken.take(arrivals))
    taken[arrivals[likely]] = False
    reached, waiting = np.sort(reached[likely]), waiting[~taken.take(slots)]
    at, met = _heaviest(reached, waiting ^ 1 << _SIDE)
    return waiting[met], (waiting[met] & _WEIGHT_BITS) + (reached[at[met]] & _WEIGHT_BITS)


def _new_places(reached: Visits, behind: Visits) -> Visits:
    """The heaviest visit to each place that its side has not left behind."""
    reached.sort()
    fresh = np.append((reached[1:] ^ reached[:-1]) > _WEIGHT_BITS, True)
    at, again = _heaviest(reached, behind)
    fresh[at[again]] = False
    places: Visits = reached[fresh]
    return places


class PathFinder:
    """Searches from both ends of many pairs at once, always widening the end that has fewer edges to follow."""

    def __init__(self, terminology: Terminology, weights: Mapping[str, float] = DEFAULT_WEIGHTS) -> None:
        if unknown := weights.keys() - DEFAULT_WEIGHTS.keys() - set(terminology.edges["type"].unique()):
            name, kinds = min(unknown), ", ".join(DEFAULT_WEIGHTS)
            raise InputError(f"This release has no kind or type of relation “{name}” to weigh. The kinds are {kinds}.")
        table = {**DEFAULT_WEIGHTS, **weights}
        by_kind = pl.col("kind").replace_strict(table, return_dtype=pl.Float64)
        weight = pl.col("type").replace_strict(table, default=by_kind, return_dtype=pl.Float64)
        scaled = terminology.edges.select((weight * _SCALE).round().cast(pl.Int64)).to_series().to_numpy()
        sources, targets = terminology.edge_ends
        starts, ends = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        order = np.sort(starts << 32 | np.arange(len(starts))) & (1 << 32) - 1  # a faster stable argsort
        size = len(terminology)
        self._edge_rows = order  # past the number of edges, an edge walked backwards
        self._arcs: Visits = (ends << _CONCEPT | np.tile(scaled, 2))[order]
        self._degree = np.bincount(starts, minlength=size)
        self._first = np.cumsum(self._degree) - self._degree
        graph = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (size, size))
        self._component = connected_components(graph, directed=False)[1]

    def measure(self, a: Positions, b: Positions, progress: Progress = silent) -> tuple[Positions, NDArray[np.float64]]:
        """For each pair, the number of edges on its shortest path (-1 where there is none) and their total weight."""
        lengths, totals = np.where(a == b, 0, -1), np.zeros(len(a))
        for rows, (length, best) in self._in_batches(self._search, a, b, progress):
            lengths[rows], totals[rows] = length, (best >> _CONCEPT_WIDTH) / _SCALE
        return lengths, totals

    def routes(self, a: Positions, b: Positions, progress: Progress = silent) -> list[list[Arc] | None]:
        """For each pair, the arcs of that path."""
        routes: list[list[Arc] | None] = [[] if same else None for same in a == b]
        for rows, traced in self._in_batches(self._trace, a, b, progress):
            for row, route in zip(rows, traced, strict=True):
                routes[row] = route
        return routes

    def _in_batches(
        self, work: Callable[[Positions, Positions], Result], a: Positions, b: Positions, progress: Progress
    ) -> Iterator[tuple[Positions, Result]]:
        """Work on the pairs that join two connected concepts, on all cores."""
        todo = np.flatnonzero((a != b) & (self._component[a] == self._component[b]))
        batches = [todo[start : start + _BATCH] for start in range(0, len(todo), _BATCH)]
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for number, result in enumerate(pool.map(lambda rows: work(a[rows], b[rows]), batches)):
                progress("Finding paths", number / len(batches))
                yield batches[number], result
        finally:
            pool.shutdown(cancel_futures=True)

    def _search(self, a: Positions, b: Positions, rounds: list[Visits] | None = None) -> tuple[Positions, Visits]:
        """Lengths, and each pair's best meeting as weight | concept. Every pair joins two connected concepts."""
        count = len(a)
        lengths, best = np.zeros(count, dtype=np.int64), np.zeros(count, dtype=np.int64)
        frontier = np.arange(2 * count) << _SIDE | np.column_stack([a, b]).ravel() << _CONCEPT
        edges = self._degree[_concepts(frontier)].reshape(count, 2)
        behind = frontier[:0]
        length = 0
        while True:
            length += 1
            widens = np.column_stack([edges[:, 0] <= edges[:, 1], edges[:, 0] > edges[:, 1]])
            widen = widens.ravel().take(frontier >> _SIDE)
            widened, waiting = frontier[widen], frontier[~widen]
            reached = self._follow(widened)[0]
            if rounds is not None:
                rounds.append(widened)

            meetings, weights = _meet(reached, waiting)
            np.maximum.at(best, meetings >> _PAIR, weights << _CONCEPT_WIDTH | _concepts(meetings))
            lengths[meetings >> _PAIR] = length
            open_ = lengths == 0
            if not open_.any():
                return lengths, best

            behind = np.concatenate([behind, widened])
            behind, reached, waiting = (visits[open_.take(visits >> _PAIR)] for visits in (behind, reached, waiting))
            fresh = _new_places(reached, behind)
            ahead = np.bincount(fresh >> _SIDE, self._degree.take(_concepts(fresh)), 2 * count).reshape(count, 2)
            frontier, edges = np.concatenate([waiting, fresh]), np.where(widens, ahead, edges)

    def _follow(self, visits: Visits) -> tuple[Visits, Positions]:
        """The visits that one more edge leads to, and the arc that each took."""
        concepts = _concepts(visits)
        degree = self._degree[concepts]
        arcs = np.repeat(self._first[concepts] - np.cumsum(degree) + degree, degree)
        arcs += np.arange(len(arcs))
        reached = self._arcs.take(arcs)
        reached += np.repeat(visits & ~_CONCEPT_BITS, degree)
        return reached, arcs

    def _trace(self, a: Positions, b: Positions) -> list[list[Arc]]:
        """Search, then walk from each meeting back to both ends, replaying the rounds in reverse."""
        rounds: list[Visits] = []
        here = np.repeat(self._search(a, b, rounds)[1] & (1 << _CONCEPT_WIDTH) - 1, 2)
        halves: list[list[Arc]] = [[] for _ in here]
        edges = len(self._arcs) // 2
        for widened in reversed(rounds):
            reached, arcs = self._follow(widened)
            arriving = np.flatnonzero(_concepts(reached) == here[reached >> _SIDE])
            arriving = arriving[np.argsort(-reached[arriving], kind="stable")]
            ends, heaviest = np.unique(reached[arriving] >> _SIDE, return_index=True)
            taken = arcs[arriving[heaviest]]
            here[ends] = np.searchsorted(self._first, taken, side="right") - 1
            rows, weights = self._edge_rows[taken].tolist(), ((self._arcs[taken] & _WEIGHT_BITS) / _SCALE).tolist()
            for end, row, weight in zip(ends.tolist(), rows, weights, strict=True):
                halves[end].append(Arc(row % edges, (row < edges) == (end % 2 == 0), weight))
        return [first[::-1] + second for first, second in zip(halves[::2], halves[1::2], strict=True)]


_finders: WeakKeyDictionary[Terminology, tuple[dict[str, float], PathFinder]] = WeakKeyDictionary()


def path_finder(terminology: Terminology, weights: Mapping[str, float] = DEFAULT_WEIGHTS) -> PathFinder:
    """The finder for a release, kept until the release is dropped or other weights are asked for."""
    kept = _finders.get(terminology)
    if kept is None or kept[0] != weights:
        kept = _finders[terminology] = dict(weights), PathFinder(terminology, weights)
    return kept[1]


def shortest_paths(
    terminology: Terminology,
    codes_a: Sequence[str] | pl.Series,
    codes_b: Sequence[str] | pl.Series,
    weights: Mapping[str, float] = DEFAULT_WEIGHTS,
    progress: Progress = silent,
) -> list[list[Step] | None]:
    """The steps from each concept to its partner: none from a concept to itself, and `None` where no path exists."""
    a, b = terminology.positions(codes_a), terminology.positions(codes_b)
    routes = path_finder(terminology, weights).routes(a, b, progress)
    used = sorted({arc.edge for route in routes for arc in route or ()})
    edges = dict(zip(used, terminology.edges[used].select("source", "target", "type", "kind").rows(), strict=True))

    def step(arc: Arc) -> Step:
        source, target, relation, kind = edges[arc.edge]
        start, end = (source, target) if arc.forward else (target, source)
        return Step(start, end, relation, EdgeKind(kind), arc.forward, arc.weight)

    return [None if route is None else list(map(step, route)) for route in routes]


def shortest_path(
    terminology: Terminology, code_a: str, code_b: str, weights: Mapping[str, float] = DEFAULT_WEIGHTS
) -> list[Step] | None:
    return shortest_paths(terminology, [code_a], [code_b], weights)[0]
