"""Concept groups: those that follow from the answers, and those that a researcher has named or edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from uuid import UUID

import polars as pl
from django.db import transaction

from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.studies import frames, raters
from annotations.studies.models import Group, Pool, Study
from annotations.studies.services import runs
from scoring.errors import InputError
from scoring.similarity.groups import concept_groups, missing_pairs

MAX_GROUP = 200
RESERVED_NAMES = ("patient", "note_id")  # the first column of a count matrix


@dataclass(frozen=True)
class ShownGroup:
    id: int | None  # None unless a researcher has saved it
    name: str
    concepts: list[dict[str, str]]  # code, label
    merged: bool
    rests_on_maybe: bool
    unrated: int  # pairs within it that have no consensus
    rejected: int

    @property
    def codes(self) -> list[str]:
        return [concept["code"] for concept in self.concepts]


@dataclass(frozen=True, eq=False)
class Grouping:
    groups: list[ShownGroup]
    verdicts: pl.DataFrame  # code_a, code_b, score, verdict: the pairs with a consensus
    labels: Mapping[str, str]

    @property
    def merged(self) -> list[ShownGroup]:
        return [group for group in self.groups if group.merged]

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each of `groups`, to search and sort by."""
        words = [" ".join(f"{it['code']} {it['label']}" for it in group.concepts) for group in self.groups]
        columns = [[group.name for group in self.groups], [len(group.concepts) for group in self.groups], words]
        schema = {"name": pl.String, "size": pl.Int64, "words": pl.String}
        return pl.DataFrame(columns, schema, orient="col").with_row_index("at")

    def holding(self, code: str) -> ShownGroup | None:
        return next((group for group in self.groups if code in group.codes), None)


def within(pairs: pl.DataFrame, groups: Sequence[Sequence[str]]) -> pl.DataFrame:
    """The rows whose `code_a` and `code_b` are in the same group."""
    number = {code: at for at, group in enumerate(groups) for code in group}
    a, b = (pl.col(end).replace_strict(number, return_dtype=pl.Int64) for end in ("code_a", "code_b"))
    return (
        pairs.filter(pl.all_horizontal(pl.col("code_a", "code_b").is_in(list(number)))).filter(a == b)
        if number
        else pairs.clear()
    )


def _without(pairs: pl.DataFrame, codes: Sequence[str]) -> pl.DataFrame:
    return pairs.filter(~pl.col("code_a").is_in(codes), ~pl.col("code_b").is_in(codes)) if codes else pairs


@dataclass(frozen=True, eq=False)
class _Concepts:
    labels: dict[str, str]
    parents: dict[str, list[str]]  # those that are in the study too


@lru_cache(maxsize=4)
def _concepts(study: Study, uid: UUID, pair_count: int) -> _Concepts:
    """What is needed to name a group, which no rating changes."""
    pairs = frames.scored_pairs(study)
    labels: dict[str, str] = {}
    for side in "ab":
        labels |= dict(pairs.select(f"code_{side}", f"label_{side}").unique(f"code_{side}", keep="first").iter_rows())
    edges = study.release.terminology().edges.filter(kind="is_a")
    edges = edges.filter(pl.all_horizontal(pl.col("source", "target").is_in(list(labels))))
    return _Concepts(labels, dict(edges.group_by("source").agg("target").iter_rows()))


def _namesake(codes: Sequence[str], concepts: _Concepts) -> str:
    """A group's most general concept: the parent of most of the others, or else the one with the shortest label."""
    parents = [parent for code in codes for parent in concepts.parents.get(code, ())]
    return min(codes, key=lambda code: (-parents.count(code), len(concepts.labels[code])))


@lru_cache(maxsize=4)
def _grouping(study: Study, uid: UUID, revision: int) -> Grouping:
    saved, concepts = list(study.groups.all()), _concepts(study, uid, study.pair_count)
    verdicts = frames.judged(study).select("code_a", "code_b", "score", "verdict").drop_nulls("verdict")
    placed = [code for group in saved for code in group.codes]
    labels = {code: concept.label for code, concept in study.release.find(placed).items()} | concepts.labels
    automatic = concept_groups(_without(verdicts, placed), study.chain_groups)
    # Any other group has every pair within it accepted.
    doubtful = [group.codes for group in saved] + [group.codes for group in automatic if study.chain_groups]
    known = {(a, b): verdict for a, b, _, verdict in within(verdicts, doubtful).iter_rows()}

    def shown(pk: int | None, name: str, codes: Sequence[str], merged: bool, maybe: bool | None = None) -> ShownGroup:
        said = [known.get(pair) for pair in combinations(sorted(codes), 2)] if pk or study.chain_groups else []
        members = [{"code": code, "label": labels[code]} for code in sorted(codes, key=labels.__getitem__)]
        maybe = "maybe" in said if maybe is None else maybe
        return ShownGroup(pk, name, members, merged, maybe, said.count(None), said.count("no"))

    groups = [shown(group.pk, group.name, group.codes, group.merged) for group in saved]
    names = {*RESERVED_NAMES, *(group.name for group in saved)}
    for found in automatic:
        code = _namesake(found.codes, concepts)
        name = f"{labels[code]} ({code})" if labels[code] in names else labels[code]
        names.add(name)
        groups.append(shown(None, name, found.codes, True, found.rests_on_maybe))
    return Grouping(sorted(groups, key=lambda group: (-len(group.concepts), group.name)), verdicts, labels)


def grouping(study: Study) -> Grouping:
    """Saved groups stand as they are. The other concepts are grouped by their pairs' consensus."""
    return _grouping(study, study.uid, study.revision)


@lru_cache(maxsize=4)
def _missing(study: Study, uid: UUID, revision: int) -> pl.DataFrame:
    found = grouping(study)
    apart = [code for group in found.groups if not group.merged for code in group.codes]
    wanted = missing_pairs(_without(found.verdicts, apart), [group.codes for group in found.merged])
    waiting = frames.judged(study).filter(pl.col("verdict").is_null()).select("code_a", "code_b", waiting=True)
    return wanted.join(waiting, on=["code_a", "code_b"], how="left", maintain_order="left").with_columns(
        pl.col("waiting").fill_null(False),
        **{f"label_{side}": pl.col(f"code_{side}").replace(found.labels) for side in "ab"},
    )


def missing(study: Study) -> pl.DataFrame:
    """The pairs whose rating could complete a group or join two. `waiting` marks those already in the study."""
    return _missing(study, study.uid, study.revision)


def offer_missing(member: Membership, study: Study) -> Study:
    """Add the missing pairs to the raters' queues."""
    wanted = missing(study).filter(~pl.col("waiting"))
    if wanted.is_empty():
        raise ConflictError("Every pair that a group needs is already in the study.")
    added = wanted.select("code_a", "code_b", pool=pl.lit(Pool.ADDED.value))
    return runs.deliver(member, study, added)


@transaction.atomic
def save_group(
    member: Membership, study: Study, name: str, codes: Sequence[str], merged: bool = True, group_id: int | None = None
) -> Group:
    """Fix a group's name and members, whatever answers arrive later."""
    study, codes = raters.locked(study), sorted(set(codes))
    if not 0 < len(codes) <= MAX_GROUP:
        raise InputError(f"A group needs from 1 to {MAX_GROUP} concepts.")
    concepts = study.release.find(codes)
    if unknown := set(codes) - set(concepts):
        raise InputError(f"The code {min(unknown)[:40]} is not in {study.release}.")
    group = study.groups.filter(pk=group_id or 0).first() or Group(study=study)
    others = study.groups.exclude(pk=group.pk)
    if name in RESERVED_NAMES or others.filter(name=name).exists():
        raise InputError(f"The name “{name}” is taken. Choose another.")
    for other in others:
        if shared := set(codes) & set(other.codes):
            raise InputError(f"{concepts[min(shared)]} is in the group “{other}”. Take it out of that one first.")
    group.name, group.codes, group.merged = name, codes, merged
    group.save()
    raters.revise(study)
    audit.record(member, "saved a group", study)
    return group


@transaction.atomic
def reset_group(member: Membership, study: Study, group_id: int) -> None:
    """Let the answers group its concepts again."""
    study = raters.locked(study)
    if study.groups.filter(pk=group_id).delete()[0]:
        raters.revise(study)
        audit.record(member, "reset a group", study)
