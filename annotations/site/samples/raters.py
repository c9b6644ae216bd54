"""Simulated raters. Their answers never come from the product's scores, and say nothing about real physicians."""

import random
import re
from functools import cache
from itertools import combinations, product

from annotations.site.samples.concepts import code_of, concepts
from annotations.site.samples.files import listed, outline
from scoring.terminology import Terminology

ANSWERS = ("yes", "maybe", "no")
# The chances of each answer, given the verdict. Raters waver most over a "maybe".
CHANCES = {"yes": (0.89, 0.09, 0.02), "maybe": (0.12, 0.74, 0.14), "no": (0.004, 0.016, 0.98)}
_FILLER = frozenset({"of", "the", "in", "on", "to", "and", "abnormal", "abnormality", "morphology"})
_OPPOSITES = (("hyper", "hypo"), ("increased", "decreased"), ("elevated", "reduced"), ("acute", "chronic"))


def simulated_answer(rater_seed: int, code_a: str, code_b: str, terminology: Terminology | None = None) -> str:
    """One rater's "yes", "maybe" or "no": a verdict, blurred by noise that is fixed for the rater and the pair.

    Sample concepts take their verdict from a model-labelled table. Other concepts need their `terminology`.
    """
    pair = frozenset((code_a, code_b))
    if code_a == code_b:
        return "yes"
    if pair <= _sample_codes():
        verdict = verdicts().get(pair, "no")
    elif terminology is None:
        raise ValueError(f"{code_a} and {code_b} are not both sample concepts, so pass their terminology.")
    else:
        verdict = _verdict_from_names(terminology, code_a, code_b)
    return random.Random(f"{rater_seed} {sorted(pair)}").choices(ANSWERS, CHANCES[verdict])[0]


@cache
def verdicts() -> dict[frozenset[str], str]:
    """The pairs of sample codes that are model-labelled "yes" or "maybe"."""
    table: dict[frozenset[str], str] = {}
    for _, (same, *close) in outline("interchangeable.txt"):
        group = [code_of(label) for label in listed(same)]
        for pair in product(group, map(code_of, listed("".join(close)))):
            table.setdefault(frozenset(pair), "maybe")
        table |= {frozenset(pair): "yes" for pair in combinations(group, 2)}
    return table


@cache
def _sample_codes() -> frozenset[str]:
    return frozenset(map(code_of, concepts()))


def _verdict_from_names(terminology: Terminology, code_a: str, code_b: str) -> str:
    """A rule of thumb. It looks at what some measures look at, so it flatters them.

    Opposites are a no. A parent and its child are a yes if their labels share a word, and otherwise a maybe.
    Siblings whose labels share a word are a maybe, as are any two concepts whose labels share most of their words.
    """
    a, b = (terminology[code].label.lower() for code in (code_a, code_b))
    if any((up in a and down in b) or (up in b and down in a) for up, down in _OPPOSITES):
        return "no"
    words_a, words_b = (set(re.findall(r"\w+", label)) - _FILLER for label in (a, b))
    shared = words_a & words_b
    first, second = terminology.positions([code_a, code_b])
    graph = terminology.hierarchy.parents
    above_a, above_b = (set(graph.indices[graph.indptr[row] : graph.indptr[row + 1]]) for row in (first, second))
    if first in above_b or second in above_a:
        return "yes" if shared else "maybe"
    return "maybe" if (shared and above_a & above_b) or 2 * len(shared) > len(words_a | words_b) else "no"
