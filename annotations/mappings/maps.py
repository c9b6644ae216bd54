"""Starting a map, changing how it works, and removing one that nobody has worked on."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import chain, count
from typing import Any

from django.db import transaction

from annotations.imports.services import forget
from annotations.jobs import services as jobs
from annotations.mappings.models import Map, Review, WordVectors
from annotations.mappings.suggestions import queue_suggestions
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role, User
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.mapping.options import MapOptions
from scoring.mapping.scope import ScopeGroup, scope_groups
from scoring.mapping.suggestions import RANKERS


def item_groups(source: Release) -> list[ScopeGroup]:
    """The groups to choose from. Only the MDS has several, so no other release is loaded to find that out."""
    return scope_groups(source.terminology()) if source.format == "mds" else []


def same_terminology(first: Release, second: Release) -> bool:
    return first == second or (first.prefix or first.title) == (second.prefix or second.title)


def _checked_options(word_vectors: WordVectors | None, **options: Any) -> dict[str, Any]:
    checked = MapOptions(**options, word2vec=str(word_vectors or ""))
    if checked.method not in RANKERS:
        raise InputError(f"Choose one of these methods: {', '.join(RANKERS)}.")
    return asdict(replace(checked, word2vec=""))


def _check_review(review: str) -> None:
    if review not in Review.values:
        raise InputError(f"Choose one of these kinds of review: {', '.join(Review.values)}.")


def _default_title(member: Membership, source: Release, target: Release) -> str:
    """One that tells the map from the project's others."""
    title = (f"{source} to {target}" if source.title == target.title else f"{source.title} to {target.title}")[:190]
    taken = set(member.project.maps.values_list("title", flat=True))
    return next(each for each in chain([title], (f"{title} ({n})" for n in count(2))) if each not in taken)


@transaction.atomic
def create_map(
    member: Membership,
    source: Release,
    target: Release,
    *,
    title: str = "",
    include: Collection[str] = (),
    roots: Sequence[str] = (),
    review: str = Review.NONE,
    word_vectors: WordVectors | None = None,
    learn_from: Collection[Map] = (),
    **options: Any,
) -> Map:
    """Start a map and queue its suggestions. `options` are those of `MapOptions`."""
    if source == target:
        raise InputError("Choose two different releases: a map leads from one to the other.")
    _check_review(review)
    if unknown := set(roots) - source.find(roots).keys():
        raise InputError(f"{source} has no concept {min(unknown)}.")
    if unknown := set(include) - {group.key for group in item_groups(source)}:
        raise InputError(f"{source} has no group of items called {min(unknown)}.")
    for other in learn_from:
        if not (same_terminology(other.source, source) and same_terminology(other.target, target)):
            raise InputError(f"“{other}” joins other terminologies, so this map cannot learn from it.")
    map = Map.objects.create(
        project=member.project,
        title=title or _default_title(member, source, target),
        source=source,
        target=target,
        include=sorted(include),
        roots=list(roots),
        review=review,
        options=_checked_options(word_vectors, **options),
        word_vectors=word_vectors,
    )
    map.learn_from.set(learn_from)
    queue_suggestions(member, map)
    audit.record(member, "started map", map, source=str(source), target=str(target), review=review)
    return map


@transaction.atomic
def change_map(member: Membership, map: Map, *, residuals: bool | None = None, **about: str) -> Map:
    """`about` holds any of `title`, `description`, `license` and `review`."""
    map = map.lock()
    if about.get("review", map.review) != map.review:
        _check_review(about["review"])
        if map.steps.exists():
            raise ConflictError("Curators have begun, so the kind of review can no longer change.")
    for name, value in about.items():
        setattr(map, name, value)
    reranks = residuals is not None and residuals != map.options["residuals"]
    if reranks:
        map.options["residuals"] = residuals
    map.save()
    if reranks:
        queue_suggestions(member, map)
    audit.record(member, "changed map", map, review=map.review, residuals=map.options["residuals"])
    return map


@transaction.atomic
def suggest_again(member: Membership, map: Map, *, lexical: bool | None = None) -> Map:
    """Run the suggestions again, with or without the embedding model. Decisions stay."""
    map = map.lock()
    if map.job and map.job.is_open:
        raise ConflictError("Suggestions are already being made.")
    map.options["model"] = ""  # the site's present one
    if lexical is not None:
        map.options["lexical"] = lexical
    if lexical:
        map.options["method"], map.word_vectors = "ours", None
    map.save()
    queue_suggestions(member, map)
    audit.record(member, "restarted suggestions", map, lexical=map.options["lexical"])
    return map


@transaction.atomic
def remove_map(member: Membership, map: Map) -> None:
    map = map.lock()
    if map.steps.exists() or map.classifications.exists() or map.assessment_sets.exists():
        raise ConflictError("This map holds curators' work or assessments, so it is kept.")
    if map.job and map.job.is_open:
        if map.job.state != map.job.State.QUEUED:
            raise ConflictError("Cancel the job that is making its suggestions first.")
        jobs.cancel(member, map.job)
    audit.record(member, "removed map", map)
    map.delete()


@transaction.atomic
def remove_word_vectors(member: Membership, vectors: WordVectors) -> None:
    if user := member.project.maps.filter(word_vectors=vectors).first():
        raise ConflictError(f"The map “{user}” uses these word vectors, so they are kept.")
    transaction.on_commit(partial(shutil.rmtree, vectors.folder, ignore_errors=True))
    forget(vectors)
    audit.record(member, "removed word vectors", vectors)
    vectors.delete()


@transaction.atomic
def assign(member: Membership, map: Map, section: str, curator: User | None) -> None:
    """Give a section to a curator, or to nobody. It guides their list, and bars no one else."""
    if curator and not member.project.memberships.holding(Role.CURATOR).filter(user=curator).exists():
        raise InputError("Sections can only be assigned to this project's curators.")
    map.lock()
    if not map.items.filter(section=section).update(assignee=curator):
        raise InputError("This map has no such section.")
    audit.record(member, "assigned section", map, section=section, curator=curator.username if curator else "")
