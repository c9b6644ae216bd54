"""Everything that is known about one token, worked out once for each distinct token and held as numbers."""

import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from scoring.mentions import words
from scoring.mentions.spelling import Speller
from scoring.mentions.wordlists import read_list

# A token's traits, as bits.
(
    WORD, NUMBER, LOWER, CAPITALS, ACRONYM, SPACED, NEW_LINE, NEW_PARAGRAPH,
    ARTICLE, PREPOSITION, COPULA, CONJUNCTION, FILLER, BARRIER, SHORT, LETTERED,
    COMMA, COLON, FULL_STOP, OPENING, CLOSING, HYPHEN, BREAK,
    ORDINARY, MISSPELT, DENIED, ADJECTIVE, CONDITION, LETTER_A, VAGUE, MODIFIER, MIXED_CASE, GERUND, LOOSE_TIE, NUMERAL,
) = (1 << bit for bit in range(35))  # fmt: skip
FUNCTION = ARTICLE | PREPOSITION | COPULA | CONJUNCTION

_CLASS_TRAITS = {
    "article": ARTICLE, "preposition": PREPOSITION, "copula": COPULA, "conjunction": CONJUNCTION,
    "filler": FILLER, "barrier": BARRIER, "short": SHORT, "lettered": LETTERED, "vague": VAGUE, "everyday": ORDINARY,
    "loose preposition": PREPOSITION | LOOSE_TIE,
}  # fmt: skip
_CLASSES = {
    word: _CLASS_TRAITS[name] | ORDINARY
    for name, members in read_list("classes")
    if name in _CLASS_TRAITS
    for word in members
}
_MARKS = {
    ",": COMMA, ":": COLON | BREAK, "(": OPENING, "[": OPENING, ")": CLOSING, "]": CLOSING,
    **dict.fromkeys(".?!", FULL_STOP), **dict.fromkeys("/&", CONJUNCTION),
    **dict.fromkeys("-‐‑–", HYPHEN), **dict.fromkeys("'’\"“”+%", 0),
}  # fmt: skip
# Alone, only a word shaped like an adjective may stand for a noun shaped like a condition: "anemic" for anemia.
_ADJECTIVE = re.compile(r".{4}(?:ic|tous|sive|ia|ism|aly|ed|ing)$|ese$")
_MODIFIER = re.compile(r".{3}(?:al|ic|ar|ous|ary|ive|ior)$")
_CONDITION = re.compile(r".{2}(?:ia|ism|aly|osis|ema|pnea|tension|athy|phy|yly|rgy|lepsy|hritis|sity)$")

# `sense` is the sum of the hashes of the word's one or two senses, and `anchor` is the first of them.
RECORD = np.dtype(
    [(name, "<u8") for name in ("form", "lemma", "root", "sense", "anchor")]
    + [("traits", "<i8"), ("indent", "<i4"), ("width", "<i4")]
)
_pack = struct.Struct("<5Qq2i").pack
_REMEMBERED = 500_000


@lru_cache(maxsize=4096)
def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())


def anchor_of(word: str) -> int:
    """The hash that a word shares with its synonyms."""
    return digest(words.sense(words.root(word))[0])


def _shape(token: str) -> int:
    if token.islower() and token[0].isalpha():
        return WORD | LOWER
    if token[0].isdigit() and not token.isupper():
        return WORD | NUMBER
    capitals = sum(map(str.isupper, token))
    shouted = CAPITALS if capitals == len(token) > 1 else 0
    if capitals < 2 and not (capitals and token[-1].isdigit()):
        return WORD
    return WORD | shouted | ACRONYM | (0 if token.removesuffix("s").isupper() else MIXED_CASE)


class Vocabulary:
    """Describes tokens. With a `speller`, an unknown word is read as the known word that it was meant to be."""

    def __init__(self, speller: Speller | None = None) -> None:
        self._speller = speller
        self._piece = lru_cache(_REMEMBERED)(self._describe_piece)
        self._word = lru_cache(_REMEMBERED)(self._describe_word)

    def describe(self, pieces: Iterable[str]) -> NDArray[np.void]:
        """One `RECORD` for each piece, which is a token with the white space before it."""
        return np.frombuffer(b"".join(map(self._piece, pieces)), dtype=RECORD)

    def _describe_piece(self, piece: str) -> bytes:
        token = piece.lstrip() or piece[-1]
        indent = len(piece) - len(token)
        traits = SPACED if indent else 0
        if lines := piece.count("\n") or piece.count("\r"):
            traits |= NEW_LINE | (NEW_PARAGRAPH if lines > 1 else 0)
        if not token[0].isalnum():
            return _pack(digest(token), 0, 0, 0, 0, traits | _MARKS.get(token, BREAK), indent, len(piece))
        *hashes, word_traits = self._word(words.form(token))
        return _pack(*hashes, traits | word_traits | _shape(token), indent, len(piece))

    def _describe_word(self, form: str) -> tuple[int, ...]:
        traits = _CLASSES.get(form, 0) | (LETTER_A if form == "a" else 0)
        lemmas = [words.lemma(form)]
        if self._speller and not traits:
            if self._speller.is_ordinary(form):
                traits |= ORDINARY
            elif form.startswith("non") and self._speller.is_denial(lemmas[0]):
                lemmas, traits = [lemmas[0].removeprefix("non")], DENIED
            elif mended := self._speller.mend(lemmas[0]):
                lemmas, traits = mended, MISSPELT | (_CLASSES.get(mended[-1], 0) & VAGUE)
        traits |= (ADJECTIVE if _ADJECTIVE.search(form) else 0) | (CONDITION if _CONDITION.search(lemmas[0]) else 0)
        traits |= (MODIFIER if _MODIFIER.search(form) else 0) | (GERUND if form.endswith("ing") else 0)
        traits |= NUMERAL if lemmas[0].isdigit() else 0  # also "second" and "II"
        roots = [words.root(lemma) for lemma in lemmas]
        senses = [part for root in roots for part in words.sense(root)]
        sums = (sum(map(digest, parts)) % 2**64 for parts in (lemmas, roots, senses))
        return digest(form), *sums, digest(senses[0]), traits
