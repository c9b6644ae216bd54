"""The paper's two scores, and the choice that they make between a mention's candidates."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from scoring.mentions.arrays import Flags, Indices, ranges
from scoring.mentions.cooccurrence import Links
from scoring.mentions.names import Doubt

MOST_CANDIDATES = 5
LEAST_SUPPORT = 0.15  # the share of a passage that must be linked to an acronym in doubt; a long one has chance links
_BLOCK = 10_000  # candidates scored at a time
PASSAGE = 200  # mentions; a longer note is disambiguated a passage at a time, so that the cost stays linear


def edit_scores(phrases: pl.Series, labels: pl.Series) -> NDArray[np.float64]:
    """s_ed = max over a concept's preferred `labels` of 1 / (Levenshtein(phrase, label) + 1), ignoring case."""
    pairs = pl.DataFrame({"phrase": phrases, "label": labels}).with_row_index().explode("label", empty_as_null=False)
    texts = (pairs[column].str.to_lowercase().to_list() for column in ("phrase", "label"))
    scores = np.zeros(len(phrases))
    np.maximum.at(scores, pairs["index"].to_numpy(), 1 / (process.cpdist(*texts, scorer=Levenshtein.distance) + 1.0))
    return scores


def _edges(
    passage: Indices, mention: Indices, concept: Indices, rivals: Indices, links: Links
) -> tuple[Indices, Indices]:
    """Links from each of the `rivals` to the candidates of the other mentions in its passage."""
    which, other = ranges(*(np.searchsorted(passage, passage[rivals], side) for side in ("left", "right")))
    linked = np.flatnonzero(links.linked(concept[rivals][which], concept[other]))
    one, other = rivals[which[linked]], other[linked]
    return one[mention[one] != mention[other]], other[mention[one] != mention[other]]


def _prune(passage: Indices, mention: Indices, edit: NDArray[np.float64], one: Indices, other: Indices) -> Flags:
    """In each passage, the mention with the most candidates loses its least connected one, until none has too many."""
    alive = np.ones(len(mention), dtype=np.bool_)
    sizes = np.bincount(mention)
    while len(crowd := np.flatnonzero(alive & (sizes[mention] > MOST_CANDIDATES))):
        counted = alive[other] & (sizes[mention[one]] > MOST_CANDIDATES)
        one, other = one[counted], other[counted]
        degree = np.bincount(one, minlength=len(mention))[crowd]
        crowd = crowd[np.lexsort((-crowd, edit[crowd], degree, mention[crowd], -sizes[mention[crowd]], passage[crowd]))]
        dropped = crowd[np.unique(passage[crowd], return_index=True)[1]]
        alive[dropped] = False
        sizes[mention[dropped]] -= 1
    return alive


def _scores(
    passage: Indices, mention: Indices, concept: Indices, edit: NDArray[np.float64], doubt: Indices, links: Links
) -> tuple[NDArray[np.float64], Flags]:
    weak = doubt > Doubt.NONE
    rivals = np.flatnonzero((np.bincount(mention)[mention] > 1) | weak)
    one, other = _edges(passage, mention, concept, rivals, links)
    one, other = one[~weak[other]], other[~weak[other]]
    alive = _prune(passage, mention, edit, one, other)
    one, other = one[alive[other]], other[alive[other]]
    new_mention = (np.diff(one, prepend=-1) != 0) | (np.diff(mention[other], prepend=-1) != 0)
    candidates, mentions = (np.bincount(ends, minlength=len(mention)) for ends in (one, one[new_mention]))
    raw = candidates * mentions * alive

    spelt_out = np.bincount(one[concept[one] == concept[other]], minlength=len(mention)) > 0
    in_passage = np.bincount(passage, np.diff(mention, prepend=-1) != 0)[passage]
    supported = np.bincount(mention, ~weak | spelt_out | (mentions >= LEAST_SUPPORT * in_passage))[mention] > 0
    raw = np.where(np.bincount(mention, raw)[mention] > 0, raw, alive)
    return np.where(alive, raw / np.bincount(mention, raw)[mention], np.nan), supported


def subgraph_scores(
    passage: Indices, mention: Indices, concept: Indices, edit: NDArray[np.float64], doubt: Indices, links: Links
) -> tuple[NDArray[np.float64], Flags]:
    """s_ds = (connected candidates) × (connected mentions), as a share of its mention's total; NaN once pruned.

    Rows are candidates, sorted by passage and mention. A mention with no connections shares its score evenly.
    Acronyms in `doubt` lend no support. Also says whether each mention has enough support to be reported.
    """
    cuts = np.unique(np.searchsorted(passage, passage[_BLOCK::_BLOCK]))
    blocks = [slice(*ends) for ends in pairwise([0, *cuts, len(passage)])]
    scored = [_scores(passage[at], mention[at], concept[at], edit[at], doubt[at], links) for at in blocks]
    return np.concatenate([scores for scores, _ in scored]), np.concatenate([supported for _, supported in scored])


def winners(mention: Indices, subgraph: NDArray[np.float64], edit: NDArray[np.float64], method: str) -> Flags:
    """The best candidate of each mention. The first of them, in code order, wins a tie."""
    chosen: Flags = np.bincount(mention)[mention] == 1
    rivals = np.flatnonzero(~chosen)
    scores = {"DS": -np.nan_to_num(subgraph[rivals], nan=-1), "ED": -edit[rivals]}
    rivals = rivals[np.lexsort((*(scores[name] for name in reversed(method.split("+"))), mention[rivals]))]
    chosen[rivals[np.diff(mention[rivals], prepend=-1) != 0]] = True
    return chosen
