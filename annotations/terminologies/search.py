"""Search as you type, on one tantivy index per release. The index has a document for each name.

tantivy finds the shortest names that hold every word, in ever looser ways, and those few are then ranked here.
"""

import re
import shutil
import threading
import unicodedata
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path

import polars as pl
import tantivy
from rapidfuzz import fuzz
from tantivy import Filter, Occur, Query

from annotations.projects.errors import ConflictError
from annotations.terminologies.models import Concept, Release
from scoring.cache import cache_root, fingerprint, publishing
from scoring.mentions.wordlists import read_list
from scoring.progress import Progress, silent

INDEX_VERSION = 2
MAX_QUERY_LENGTH, MAX_WORDS, MAX_HITS = 200, 12, 100
FEW, MAX_READINGS = 3, 8
COMMON_WORD_NAMES = 20_000
NAMES_PER_HIT = 4  # a concept's names tend to match together
BATCH = 20_000
# What a match through each kind of name loses, out of 100, to a match of the label.
NAME_PENALTIES = {"label": 0, "preferred": 2, "synonyms": 3, "related_names": 10, "inclusions": 12, "wording": 12}
RETIRED_PENALTY = 30
PUNCTUATION = r"[\W_]+"
IRI_OR_CURIE = re.compile(r"\S+[:/#=]([^\s:/#=]+)/?")  # which ends in the code

_SHORTHAND = {short.lower(): long_forms for short, long_forms in read_list("abbreviations")}
_SHORTHAND |= {
    form: list(numeral) for numeral in zip("12345", ["i", "ii", "iii", "iv", "v"], strict=True) for form in numeral
}
_TANTIVY_VERSION = version("tantivy")
_ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("name", stored=True, tokenizer_name="words", index_option="basic")
    .add_text_field("code", stored=True, tokenizer_name="raw", index_option="basic")
    .add_text_field("key", tokenizer_name="raw", index_option="basic")
    .add_unsigned_field("penalty", stored=True)
    .add_unsigned_field("order", fast=True)
    .build()
)
_rebuilding = threading.Lock()


@dataclass(frozen=True)
class Hit:
    concept: Concept
    matched: str  # the name that matched, or the code


def _folder(release: Release) -> Path:
    return cache_root() / "search" / fingerprint(release.checksum, INDEX_VERSION, _TANTIVY_VERSION)


def _documents(concepts: pl.LazyFrame) -> pl.DataFrame:
    """`order` puts short names first, and is unique, so that results repeat exactly."""
    retired = RETIRED_PENALTY * ~pl.col("active")
    # A label's document also answers to its code, with and without the prefix: hp0000218 and 0000218.
    code = pl.col("code").str.to_lowercase()
    keys = pl.concat_list(form.str.replace_all(PUNCTUATION, "") for form in (code, code.str.replace(r"^.*:", "")))
    parts = []
    for column, penalty in NAME_PENALTIES.items():
        part = concepts.select("code", name=column, penalty=retired + penalty, key=keys if column == "label" else [])
        parts.append(part if column in {"label", "wording"} else part.explode("name"))
    names = pl.concat(parts, how="vertical_relaxed").filter(pl.col("name") != "")
    names = names.with_columns(pl.col("name").str.normalize("NFC"))  # a separate accent would split its word
    names = names.sort(pl.col("name").str.len_chars() + pl.col("penalty"), "code", "name")
    return names.with_row_index("order").collect()


def build_index(release: Release, concepts: pl.LazyFrame, progress: Progress = silent) -> None:
    if _folder(release).is_dir():
        return
    documents = _documents(concepts)
    with publishing(_folder(release)) as attempt:
        index = tantivy.Index(_SCHEMA, str(attempt))
        index.register_tokenizer("words", _ANALYZER)
        writer = index.writer(heap_size=256_000_000, num_threads=1)
        try:
            for start in range(0, documents.height, BATCH):
                progress("Indexing names for search", start / documents.height)
                for document in documents.slice(start, BATCH).select(pl.struct(pl.all()).struct.json_encode())[:, 0]:
                    writer.add_json(document)
            writer.commit()
        finally:
            writer.wait_merging_threads()


def remove_index(release: Release) -> None:
    shutil.rmtree(_folder(release), ignore_errors=True)


@lru_cache(maxsize=16)
def _open(folder: Path) -> tantivy.Searcher:
    index = tantivy.Index.open(str(folder))
    index.config_reader(reload_policy="manual")
    return index.searcher()


def _searcher(release: Release) -> tantivy.Searcher:
    """One request rebuilds a missing index. Those behind it are turned away, so that they hold up no other page."""
    if not _folder(release).is_dir():
        if not _rebuilding.acquire(timeout=1):
            raise ConflictError("The search index is being rebuilt. Try again in a moment.")
        try:
            build_index(release, release.terminology().concepts.lazy())
        finally:
            _rebuilding.release()
    return _open(_folder(release))


def _term(field: str, text: str, typos: int = 0, prefix: bool = False) -> Query:
    if typos or prefix:
        return Query.fuzzy_term_query(_SCHEMA, field, text, distance=typos, prefix=prefix)
    return Query.term_query(_SCHEMA, field, text, index_option="basic")


def _all(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def _misspelt(word: str) -> Query:
    """Numbers and short words are taken as typed."""
    typos = 0 if len(word) < 4 or not word.isalpha() else 1 if len(word) < 7 else 2
    ways = [_term("name", word, typos), _term("name", word, typos=int(typos == 2), prefix=True)]
    return Query.boolean_query([(Occur.Should, way) for way in ways])


def _shortest(searcher: tantivy.Searcher, query: Query, count: int) -> list[tantivy.Document]:
    found = searcher.search(query, count, count=False, order_by_field="order", order=tantivy.Order.Asc)
    return [searcher.doc(address) for _, address in found.hits]


def _written_out(words: Sequence[str]) -> Iterator[list[str]]:
    """The words with their shorthand in full and their numerals either way: "ckd iii" as "chronic kidney disease 3"."""
    if not _SHORTHAND.keys().isdisjoint(words):
        for reading in islice(product(*(_SHORTHAND.get(word, [word]) for word in words)), MAX_READINGS):
            yield _ANALYZER.analyze(" ".join(reading))


def _across_names(searcher: tantivy.Searcher, words: Sequence[str]) -> Query:
    """The names with the rarest word, of the concepts that have each other word in one name or another."""
    rarest, *others = sorted(words, key=lambda word: searcher.doc_freq("name", word))
    among = Query.all_query()
    for word in (rarest, *others):
        names = _shortest(searcher, _all([_term("name", word, prefix=True), among]), MAX_HITS * NAMES_PER_HIT)
        among = Query.term_set_query(_SCHEMA, "code", [name["code"][0] for name in names])
        if not names:
            break
    return _all([_term("name", rarest, prefix=True), among])


def _attempts(
    searcher: tantivy.Searcher, words: Sequence[str], hits: Sized
) -> Iterator[tuple[Sequence[str], list[Query]]]:
    """Looser and looser queries, with the words to rank their names by, for as long as there are few `hits`."""
    # A word as common as "of" is neither cut short nor misspelt, and treating it so would triple the time.
    common = {word for word in words[:-1] if searcher.doc_freq("name", word) > COMMON_WORD_NAMES}
    begun = [_term("name", word, prefix=word not in common) for word in words]
    yield words, [_all([_term("name", word) for word in words]), _all(begun)]
    if len(hits) < FEW:
        unfinished = set(words) - common - _SHORTHAND.keys()
        for longer in _written_out(words):
            yield longer, [_all([_term("name", word, prefix=word in unfinished) for word in longer])]
    loose = [_term("name", word) if word in common else _misspelt(word) for word in words]
    if len(hits) < FEW:
        yield words, [_all(loose)]
    if not hits and len(words) > 1:
        yield words, [_across_names(searcher, words)]
    if not hits and len(words) > 2:
        yield words, [Query.boolean_query([(Occur.Should, query) for query in loose], len(words) - 1)]


def _closeness(words: Sequence[str], name: str) -> float:
    """Up to 100 for covering the name in any order, and a little more for whole words and for the typed order."""
    found = _ANALYZER.analyze(name)
    typed, text = " ".join(words), " ".join(found)
    whole = len(set(words).intersection(found)) / len(words)
    return max(fuzz.ratio(typed, text), fuzz.token_sort_ratio(typed, text) - 4) + 15 * whole


def search(release: Release, text: str, limit: int = 20) -> list[Hit]:
    """Concepts by code, by the beginnings of a name's words in any order, and failing that more loosely."""
    text = unicodedata.normalize("NFC", text.strip()[:MAX_QUERY_LENGTH])
    key = re.sub(PUNCTUATION, "", text.lower())
    if not key:
        return []
    searcher, words = _searcher(release), _ANALYZER.analyze(text)[:MAX_WORDS]
    matched: dict[str, str] = {}

    def add_codes(query: Query) -> None:
        codes = (document["code"][0] for document in _shortest(searcher, query, limit))
        for code in sorted(codes, key=lambda code: (code != text, code)):
            matched.setdefault(code, code)

    def add_names(wanted: Sequence[str], queries: list[Query]) -> None:
        documents = [document for query in queries for document in _shortest(searcher, query, NAMES_PER_HIT * limit)]
        for document in sorted(documents, key=lambda d: d["penalty"][0] - _closeness(wanted, d["name"][0])):
            matched.setdefault(document["code"][0], document["name"][0])

    add_codes(_term("key", key))
    if pasted := IRI_OR_CURIE.fullmatch(text):
        add_codes(_term("key", re.sub(PUNCTUATION, "", pasted[1].lower())))
    if len(key) > 1 and any(character.isdigit() for character in key):
        add_codes(_term("key", key, prefix=True))
    for wanted, queries in _attempts(searcher, words, matched) if words else ():
        if len(matched) < limit:
            add_names(wanted, queries)
    codes = list(matched)[:limit]
    concepts = release.find(codes)
    return [Hit(concepts[code], matched[code]) for code in codes]
