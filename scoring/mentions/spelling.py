"""Mends a word that is one slip away from a word in the terminology's names."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from scoring.mentions import words

SHORTEST, LONGEST = 6, 40
_PART = 3
_SOUND_ALIKE = tuple(map(frozenset, ("aeiouy", "ck", "cs", "sz", "mn")))
# One letter apart, and opposite or unrelated in meaning.
_CONTRASTS = (("micro", "macro"), ("inter", "intra"), ("ab", "ad"), ("ile", "ili"), ("dysphag", "dysphas"))


class Speller:
    def __init__(self, lemmas: Iterable[str], ordinary: Iterable[str]) -> None:
        """`lemmas` are the words of names. `ordinary` words, such as those of definitions, are spelt rightly."""
        self._lemmas = frozenset(lemmas)
        self._ordinary = frozenset(ordinary)
        # One slip leaves the first or the last three letters of a word intact.
        self._by_edge: dict[str, list[str]] = {}
        for lemma in sorted(self._lemmas):
            if len(lemma) >= SHORTEST and lemma.isalpha():
                for edge in _edges(lemma):
                    self._by_edge.setdefault(edge, []).append(lemma)

    def is_ordinary(self, form: str) -> bool:
        return form in self._ordinary

    def is_denial(self, lemma: str) -> bool:
        """Whether "non" stands before a word, as in "nontender", and the whole is in no name."""
        return lemma not in self._lemmas and len(lemma) >= SHORTEST + 1

    def mend(self, lemma: str) -> list[str]:
        """The word one edit away, or the two words that were run together, or nothing."""
        if not SHORTEST <= len(lemma) <= LONGEST or lemma in self._lemmas or not lemma.isalpha():
            return []
        near = [word for edge in _edges(lemma) for word in self._by_edge.get(edge, ())]
        for word, _, _ in process.extract(lemma, near, scorer=OSA.distance, score_cutoff=1):
            if _is_slip(lemma, word):
                return [word]
        for cut in range(_PART, len(lemma) - _PART + 1):
            if lemma[:cut] in self._ordinary and lemma[cut:] in self._ordinary:
                return [words.lemma(lemma[:cut]), lemma[cut:]]
        return []


def _edges(word: str) -> tuple[str, str]:
    return word[:_PART], f"{word[0]}-{word[-_PART:]}"


def _is_slip(written: str, meant: str) -> bool:
    """Whether the edit is one that people make. Any other, as from "irritation" to "irrigation", gives another word."""
    contrasted = (pair[::way] for pair in _CONTRASTS for way in (1, -1))
    if any(written.startswith(a) and meant.startswith(b) for a, b in contrasted):
        return False
    at = Prefix.similarity(written, meant)
    if len(written) == len(meant):
        return sorted(written) == sorted(meant) or any({written[at], meant[at]} <= alike for alike in _SOUND_ALIKE)
    longer = max(written, meant, key=len)
    return longer[at] in f"aeiouyh{longer[at - 1]}" or (longer is meant and at >= _PART)
