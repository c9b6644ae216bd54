"""Searching a corpus's notes. The words may name a patient, so they never go into an address, which proxies log."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl
from django.http import Http404
from django.utils.crypto import salted_hmac

from annotations.corpora import notes
from annotations.corpora.models import Corpus
from annotations.projects import audit
from annotations.projects.models import Membership
from annotations.projects.pages.listing import MAX_SEARCH_WORDS


@dataclass(frozen=True)
class Search:
    q: str = ""  # words, each in the note's id, patient or type
    text: str = ""  # a phrase in the note, in any case and with any spacing


def matching(member: Membership, corpus: Corpus, search: Search) -> pl.DataFrame:
    """Rows of the corpus's index. A search of the text reads every note, and is recorded without its words."""
    rows = notes.index(corpus)
    for word in search.q.lower().split()[:MAX_SEARCH_WORDS]:
        described = pl.col("note_id", "patient", "note_type").str.to_lowercase()
        rows = rows.filter(pl.any_horizontal(described.str.contains(word, literal=True)))
    if words := search.text.split():
        audit.record(member, "searched note text", corpus)
        pattern = "(?i)" + r"\s+".join(map(pl.escape_regex, words))
        found = corpus.notes().filter(pl.col("text").str.contains(pattern)).select("note_id")
        rows = rows.join(found, on="note_id", how="semi", maintain_order="left")
    with corpus.in_use():
        return rows.collect(engine="streaming")


def remember(corpus: Corpus, search: Search) -> str:
    """Keep the words beside the notes, to be deleted with them, under a name from which they cannot be guessed."""
    words = json.dumps(asdict(search))

    def write(folder: Path) -> None:
        (folder / "search.json").write_text(words, encoding="utf-8")

    return corpus.derived("searches", salted_hmac(__name__, words, algorithm="sha256").hexdigest(), write).name


def recall(corpus: Corpus, name: str) -> Search:
    if not name:
        return Search()
    file = corpus.folder / "derived" / "searches" / name / "search.json"
    if not (name.isalnum() and len(name.encode()) <= 64 and file.is_file()):
        raise Http404("That search is no longer kept. Open the notes and search again.")
    return Search(**json.loads(file.read_text(encoding="utf-8")))
