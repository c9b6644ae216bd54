"""The finder and the links that a run's settings call for. They are slow to make, so a process keeps a few."""

import json
import threading
from dataclasses import asdict
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

from annotations.corpora import corrections
from annotations.corpora.models import Corpus, Correction, MentionRun
from annotations.terminologies.models import Release
from scoring.mentions import Corrections, Finder, Links, MentionOptions, learn
from scoring.mentions.vocabulary import digest
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

METHOD = version("simweb")  # a later version may find other mentions, so it reuses nothing
KEPT_SECONDS = 300

# The clinical branches of terminologies that also hold qualifiers, modifiers and metadata, whose names are plain words.
CLINICAL_ROOTS = {
    "HP:0000118": "phenotypic abnormality",
    "MONDO:0000001": "disease",
    "404684003": "clinical finding",
    "71388002": "procedure",
    "123037004": "body structure",
    "105590001": "substance",
    "373873005": "pharmaceutical product",
}


def default_options(release: Release) -> MentionOptions:
    return MentionOptions(roots=tuple(sorted(release.find(CLINICAL_ROOTS))))


@lru_cache(maxsize=3)
def _shelf(terminology: Terminology, options: MentionOptions, phrases: Corrections) -> list[Finder]:
    """Where such a finder is kept. The caller builds it, so that a job can report progress and be cancelled."""
    expiry = threading.Timer(KEPT_SECONDS, forget)  # no other process can tell this one that notes were deleted
    expiry.daemon = True
    expiry.start()
    return []


@lru_cache(maxsize=3)
def _links(terminology: Terminology, counts: Path | None, paper: bool) -> Links:
    """They outlast a finder, which every correction replaces."""
    return Links(terminology, None if counts is None else pl.read_parquet(counts, glob=False), paper)


def forget() -> None:
    """A finder remembers its aliases, and words that it has read."""
    _shelf.cache_clear()
    _links.cache_clear()
    digest.cache_clear()


def _learned(labelled: Corpus, release: Release, options: MentionOptions, progress: Progress) -> Corrections:
    def build(folder: Path) -> None:
        learned = learn(release.terminology(), options, labelled.notes().collect(), labelled.labels(), progress)
        (folder / "corrections.json").write_text(json.dumps(learned.to_json()), encoding="utf-8")

    with labelled.in_use():
        folder = labelled.derived("learned", [METHOD, release.checksum, asdict(options)], build)
        return Corrections.from_json(json.loads((folder / "corrections.json").read_text(encoding="utf-8")))


def finder_for(
    release: Release,
    options: MentionOptions,
    rows: list[Correction],
    learned_from: Corpus | None = None,
    progress: Progress = silent,
) -> Finder:
    """Researchers' corrections overrule what was learned."""
    learned = _learned(learned_from, release, options, progress) if learned_from else Corrections()
    recipe = release.terminology(), options, learned | corrections.combined(rows)
    if not (shelf := _shelf(*recipe)):
        shelf.append(Finder(*recipe, progress))
    return shelf[0]


def counts_file(run: MentionRun) -> Path:
    return run.cooccurrence.file if run.cooccurrence else run.folder / "counted" / "cooccurrence.parquet"


def links_for(finder: Finder, run: MentionRun | None) -> Links:
    return _links(finder.terminology, counts_file(run) if run else None, finder.options.paper)
