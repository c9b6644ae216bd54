"""Three ever coarser readings of a word: its lemma, its root and its sense.

    lemma   inflection and spelling     "oedemas" → edema       "feet" → foot
    root    derivation                  "hypotonic" → hypoton   "webbing" → web
    sense   general synonyms            "renal" → kidney        "hallux" → big + toe

A general stemmer alone is unsafe in medicine, where an ending is often the diagnosis: -itis and -oma stay.
"""

import re
import threading
import unicodedata

import Stemmer

from scoring.mentions.wordlists import read_list

_FORMS = {form: head for head, forms in read_list("forms") for form in forms}
_UNDERIVED = frozenset(dict(read_list("classes"))["underived"])
_POSSESSIVE = re.compile(r"'s$|(?<=[A-Z]{2})s$")  # or the plural of an acronym
_BRITISH = re.compile(r"[ao]e(?=[a-df-rt-z]|s[a-z]{2}|a$|d[a-z])")
_OUR = re.compile(r"(?<=[a-z]{2}[bdilmv]o)u(?=r(?:$|ed$|al$|ation$))")
_ISE = re.compile(r"(?<=[a-z]{4})is(?=ed$|ation|ing$)")
_PLURAL = re.compile(
    r"(?:(?<=..)ies|(?<=..[^r])oses|(?<=ta)ses|(?<=ly)ses|(?<=ss|sh|us)es|(?<=x)es|(?<=tch|nch|rch)es|(?<=[^sui])s|ae|(?<=om)ata)$"
)
_SINGULAR = {"ies": "y", "oses": "osis", "ses": "sis", "ae": "a", "ata": "a"}
_NOT_PLURAL = frozenset(
    {"facies", "caries", "rabies", "scabies", "herpes", "series", "species", "lens", "news", "does"}
)
_SILENT_E = re.compile(r"(?:[aoe]|ab|[fc]|ref|mis|^)uses$")  # causes, abuses: not the plural of a word in -us
_DIAGNOSTIC_ENDING = re.compile(r"(?:itis|oma|(?<!e)ase|ectomy|otomy|ostomy)$")
# Endings that the stemmer would not bring together, and what each is read as.
_DERIVED = {
    "otic": "osis", "plastic": "plasia", "ectatic": "ectasia", "ectasis": "ectasia", "ematous": "ema", "omatous": "oma",
    "paretic": "paresis", "lytic": "lysis", "leptic": "lepsy", "pneic": "pnea", "cachectic": "cachexia",
    "hritic": "hritis", "llary": "lla", "llar": "lla", "icular": "icle", "yngeal": "ynx", "mentary": "ment",
    "mentation": "ment", "matic": "ma", "static": "stasis", "istic": "ism", "atory": "ation", "verted": "version",
}  # fmt: skip
_DERIVED_ENDING = re.compile(f"(?:{'|'.join(_DERIVED)})$")
_LATIN_ENDING = re.compile(r"(?<=.{4})(?:ia|ial|ism|um|us|ic|al|a|i)$|(?<=.{5})e$|(?<=ul|ol)ar$")
_local = threading.local()  # a stemmer may not be shared between threads


def form(word: str) -> str:
    """Lower case, without accents, hyphens or a possessive."""
    if not word.isascii():
        decomposed = unicodedata.normalize("NFKD", word.replace("’", "'"))
        word = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return _POSSESSIVE.sub("", word).lower().removesuffix("'s").replace("-", "")


def lemma(word: str) -> str:
    """The American singular of a `form`."""
    if len(word) > 3 and word not in _FORMS:
        if _SILENT_E.search(word):
            word = word[:-1]
        elif word not in _NOT_PLURAL:
            word = _PLURAL.sub(lambda ending: _SINGULAR.get(ending[0], ""), word)
        if len(word) > 5:
            word = _ISE.sub("iz", _OUR.sub("", _BRITISH.sub("e", word)))
    return _FORMS.get(word, word)


def root(word: str) -> str:
    """What a `lemma` shares with the words derived from it."""
    if word in _UNDERIVED:
        return word
    word = _DERIVED_ENDING.sub(lambda ending: _DERIVED[ending[0]], word)
    if len(word) < 4 or not word.isalpha() or _DIAGNOSTIC_ENDING.search(word):
        return word
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _LATIN_ENDING.sub("", _LATIN_ENDING.sub("", _local.stemmer.stemWord(word)))


def _senses() -> dict[str, tuple[str, ...]]:
    senses: dict[str, tuple[str, ...]] = {}
    for head, words in read_list("synonyms"):
        senses |= {root(lemma(word)): tuple(root(lemma(part)) for part in head.split()) for word in words}
    return {word: tuple(senses.get(part, (part,))[0] for part in parts) for word, parts in senses.items()}


_SENSES = _senses()


def sense(word: str) -> tuple[str, ...]:
    """The one or two roots that stand for a `root` and all its synonyms."""
    return _SENSES.get(word) or (word,)
