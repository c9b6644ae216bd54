"""What a study's notes say about each concept. It holds words from the notes, so it lives in their folder."""

from dataclasses import replace
from pathlib import Path

from annotations.corpora.finders import default_options
from annotations.corpora.models import MentionRun
from annotations.studies.models import Study
from scoring.mentions import MentionOptions
from scoring.progress import Progress, silent
from scoring.similarity import Contexts, build_contexts
from scoring.similarity.counts import ConceptCounts, Unit, count_concepts

_FORMAT = 1


def mention_options(study: Study) -> MentionOptions:
    """The usual ones, so that studies share their mentions, unless this study's subtrees lie outside them."""
    usual, roots, terminology = (
        default_options(study.release),
        study.similarity_options.roots,
        study.release.terminology(),
    )
    if roots and not terminology.scope(usual.roots)[terminology.positions(roots)].all():
        return replace(usual, roots=(*usual.roots, *roots))
    return usual


def load(study: Study, progress: Progress = silent) -> Contexts | None:
    """None for a study without notes. They are built on first use."""
    found = study.mention_run
    if found is None:
        return None

    def build(folder: Path) -> None:
        build_contexts(found.chunks, study.release.terminology(), study.similarity_options, progress).save(folder)

    with found.corpus.in_use():
        return Contexts.load(found.corpus.derived("contexts", [found.key, study.options, _FORMAT], build))


def concept_counts(found: MentionRun, by: Unit) -> ConceptCounts:
    """They are counted on first use."""

    def build(folder: Path) -> None:
        count_concepts(found.chunks(), by).save(folder)

    with found.corpus.in_use():
        return ConceptCounts.load(found.corpus.derived("counts", [found.key, by, _FORMAT], build))
