"""Words as the rankers compare them, and the word lists that ship with them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import polars as pl
import Stemmer

WORD_LISTS = ("abbreviations", "equivalents", "everyday", "form_words", "unlinkable")
_FUNCTION_WORDS = (
    "an and any are as at be been being by can could did do does etc for from had has have he her his i if in into is "
    "it its me my of on one oneself or s she so some such than that the their them there these they this to was were "
    "what when which who with would you your yourself"
)
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_NUMERALS = {word: str(n) for series in (_ORDINALS, _ROMAN) for n, word in enumerate(series.split(), start=1)}
# Both sides get the same treatment, so it does no harm that these also change words that are not British.
_BRITISH = [
    (r"[ao]e(..)", "e$1"), (r"(...)our", "${1}or"), (r"(...)is(e|ed|ing|ation)$", "${1}iz$2"),
    (r"([bt])re(s?)$", "${1}er$2"), (r"^grey", "gray"),
]  # fmt: skip
_LATIN_ENDING = r"^(\pL{4,}?)([ie]?(um|us|al|a)|alis|ic|ar|is|i|e)$"  # epithelium, epithelia, epithelial
_LETTERED = (
    r"\b((?:vitamin|hepatitis|influenza|ha?emophilia|ha?emoglobin|immunoglobulin|protein|troponin|factor|complex|"
    r"type|group|class|stage|grade|phase|zone) [ai]) "
)
_SIGNS = {
    r"^\?\s*(\pL)": "suspected $1",
    r"^#\s*(\pL{3})": "fracture $1",  # but "# of falls" is a number
    r"(\pL)\s*#$": "$1 fracture",
    "↑": " increased ",
    "↓": " decreased ",
    r"(?:<=?|≤)\s*(\d)": " under $1",
    r"(?:>=?|≥)\s*(\d)": " over $1",
}
_WORD = re.compile(r"[^\W\d_]+")


@cache
def word_list(name: str) -> dict[str, str]:
    """The `key: value` lines of a file in `wordlists`."""
    lines = (files(__package__) / "wordlists" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(": ", 1) for line in lines if line and not line.startswith("#"))


def tidy(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"[\s_]+", " ").str.replace_all(r"[{}]", "").str.strip_chars(" .;,")


def signs_in_words(text: pl.Expr) -> pl.Expr:
    """Punctuation is not compared, so the signs that change a clinical term's meaning are spelled out."""
    for sign, words in _SIGNS.items():
        text = text.str.replace_all(sign, words)
    return tidy(text)


def stems(texts: Sequence[str] | pl.Series) -> pl.DataFrame:
    """A row per distinct `stem` of each `text` (a row number). Numerals, spelling and Latin endings become uniform."""
    plain = pl.col("word").str.normalize("NFKD").str.replace_all(r"\p{M}", "").str.to_lowercase()
    # "a" and "I" tell a name from its siblings at its end, and after a word like "vitamin". Elsewhere they are grammar.
    plain = plain.str.replace_all(_LETTERED, "$1-")
    plain = plain.str.replace_all(r"\b[ai] (\pL)", "$1").str.replace_all(r"(\d)(st|nd|rd|th)\b", "$1")
    words = (
        pl.DataFrame({"word": texts}, schema={"word": pl.String})
        .with_row_index("text")
        .with_columns(plain.str.extract_all(r"\pL+|\d+"))
        .explode("word", empty_as_null=False)
    )
    distinct = words["word"].unique()
    equivalents = {other: word for word, others in word_list("equivalents").items() for other in others.split()}
    spelling = distinct.replace(_NUMERALS | equivalents)
    kept = ~spelling.is_in(list(STOP_WORDS))
    for british, american in _BRITISH:
        spelling = spelling.str.replace(british, american)
    stem = pl.Series(Stemmer.Stemmer("english").stemWords(spelling.to_list()), dtype=pl.String)
    table = pl.DataFrame({"word": distinct, "stem": stem.str.replace(_LATIN_ENDING, "$1")}).filter(kept)
    return words.join(table, on="word").select("text", "stem").unique().sort("text", "stem")


def name_keys(texts: Sequence[str] | pl.Series) -> pl.Series:
    """A key that two texts share if they have the same stems, in any order. Null for a text with none."""
    keys = stems(texts).group_by("text").agg(pl.col("stem").str.join(" "))
    return pl.repeat(None, len(texts), dtype=pl.String, eager=True).scatter(keys["text"], keys["stem"])


def is_acronym(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"^[A-Z][A-Z0-9\-./]{1,4}s?$")


def _skeleton(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word[0] + re.sub("[aeiou]", "", word[1:]))


class Expander:
    """Spells out listed abbreviations, and words written without their vowels ("srgry") that `vocabulary` explains."""

    def __init__(self, vocabulary: Iterable[str] = ()) -> None:
        """`vocabulary` holds lower-case words, commonest first."""
        words = list(vocabulary)
        self._known = set(words)
        self._by_skeleton = {_skeleton(word): word for word in reversed(words)}

    def __call__(self, text: str) -> str:
        return _WORD.sub(lambda match: self._spell_out(match[0]), text)

    def _spell_out(self, word: str) -> str:
        listed, lower = word_list("abbreviations"), word.lower()
        if found := listed.get(word) or listed.get(lower):
            return found
        squeezed = len(word) >= 4 and not word.isupper() and re.search("[^aeiouy]{3}", lower)
        if squeezed and lower not in self._known and len(re.findall("[aeiou]", lower[1:])) <= len(word) // 6:
            return self._by_skeleton.get(_skeleton(lower), word)
        return word
