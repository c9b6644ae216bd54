"""Filling a map with items and suggestions, and ranking them again as curators decide."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import polars as pl
from django.db import transaction
from django.db.models import F, Q

from annotations.jobs.models import Queue
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.jobs.services import enqueue
from annotations.mappings import visibility
from annotations.mappings.models import Item, Map, State, Suggestions
from annotations.mappings.sections import section_names
from annotations.projects import bulk
from annotations.projects.models import Membership
from scoring.cache import fingerprint
from scoring.embeddings import load_encoder
from scoring.errors import InputError
from scoring.mapping.families import families
from scoring.mapping.options import Feedback
from scoring.mapping.scope import source_scope
from scoring.mapping.suggestions import MAX_ITEMS, suggest
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

ROWS_PER_WRITE = 150  # short transactions leave room for the curators


def described_items(source: Terminology, roots: Sequence[str], codes: Collection[str]) -> pl.DataFrame:
    """The code, label, section and family of each of `codes`."""
    family_of = {code: family[0] for family in families(source, sorted(codes)) for code in family}
    family = pl.col("code").replace_strict(family_of, default="", return_dtype=pl.String)
    described = source.concepts.select("code", "label", section=section_names(source, roots), family=family)
    return described.filter(pl.col("code").is_in(list(codes)))


def _add_items(map: Map) -> None:
    source = map.source.terminology()
    codes = source_scope(source, map.include, map.roots)
    if not 0 < len(codes) <= MAX_ITEMS:
        raise InputError(
            f"A map covers 1 to {MAX_ITEMS:,} items, and this one would cover {len(codes):,}. "
            "Remove it, and start one that is limited to another branch of the source."
        )
    present = set(map.items.values_list("code", flat=True))
    rows = ((map.pk, *row) for row in described_items(source, map.roots, codes).iter_rows() if row[0] not in present)
    bulk.insert_rows(Item, ["map_id", "code", "label", "section", "family"], rows)


def _feedback(map: Map) -> Feedback:
    """The map's own decisions, and other maps' on the items that it has not decided."""
    own = visibility.shared_links(map, trust_proposals=True)
    decided = {link.source_code for link in own}
    others = (link for other in map.learn_from.all() for link in visibility.shared_links(other))
    links = [*own, *(link for link in others if link.source_code not in decided)]
    # A first suggestion that nobody looked at would only teach the ranker its own guesses.
    return Feedback.of(link for link in links if link.reviewer or not link.bulk)


def _changed(map: Map, ranked: pl.DataFrame, *, everything: bool) -> Iterator[Suggestions]:
    """A decided item keeps the suggestions that it was decided on."""
    items = map.items.all()
    if not everything:
        items = items.filter(Q(decision=None) | Q(decision__state__in=[State.OPEN, State.DISPUTED]))
    known = {code: (pk, digest) for code, pk, digest in items.values_list("code", "pk", "suggestions__digest")}
    row = pl.struct(pl.col("target_code").alias("code"), pl.col("confidence").round(2), "confident", "why")
    per_item = (
        ranked.filter(pl.col("source_code").is_in(list(known)))
        .group_by("source_code", maintain_order=True)
        .agg(pl.col("confident", "no_target", "no_target_reason").first(), rows=row)
    )
    for values in per_item.iter_rows(named=True):
        pk, earlier = known[values.pop("source_code")]
        if (digest := fingerprint(values)) != earlier:
            yield Suggestions(item_id=pk, digest=digest, **values)


def _rank(map: Map, progress: Progress, *, everything: bool) -> bool:
    """Store what has changed, and say whether anything has. It gives way to a run that was started since."""
    codes = sorted(map.items.filter(retired=False).values_list("code", flat=True))
    source, target = map.source.terminology(), map.target.terminology()
    ranked = suggest(source, target, map.ranking_options, codes, _feedback(map), progress)
    progress("Saving the suggestions")
    changed, wrote = _changed(map, ranked, everything=everything), False
    columns = ["confident", "no_target", "no_target_reason", "digest", "rows"]
    while batch := list(islice(changed, ROWS_PER_WRITE)):
        with transaction.atomic():
            if map.lock().job_id != map.job_id:
                break
            Suggestions.objects.bulk_create(batch, update_conflicts=True, update_fields=columns, unique_fields=["item"])
        wrote = True
    return wrote


@task(Queue.SHORT)
def rank_again(run: Run, map_id: int) -> None:
    """Only after a full run, which caches the slow part and so keeps it off the short queue."""
    map = Map.objects.filter(pk=map_id, job__state="done").first()
    if map and _rank(map, silent, everything=False):
        Map.objects.filter(pk=map_id).update(ranked=F("ranked") + 1)


@task()
def make_suggestions(run: Run, map_id: int) -> None:
    map = Map.objects.filter(pk=map_id, job=run.job).first()
    if map is None:
        return
    if not map.is_ready:
        run.progress("Listing the items")
        _add_items(map)
    options = map.ranking_options
    if not (options.lexical or options.word2vec or options.model):
        run.progress("Loading the embedding model")
        map.options["model"] = load_encoder().name
    _rank(map, run.progress, everything=True)
    with run.finishing():
        Map.objects.filter(pk=map_id, job=run.job).update(ranked=F("ranked") + 1, options=map.options)
        if map.lock().revision != map.revision:
            queue_ranking(map)


def queue_suggestions(member: Membership, map: Map) -> None:
    """Call it with the map locked, after its items, releases or options have changed."""
    map.job = enqueue(make_suggestions, member, f"Suggest targets for {map}", map.get_absolute_url(), map_id=map.pk)
    map.save(update_fields=["job"])


def queue_ranking(map: Map) -> None:
    enqueue(rank_again, map.project, f"Learn from the decisions on {map}", map_id=map.pk)
