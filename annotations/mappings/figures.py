"""The dashboard's figures. They rest on shared decisions alone, so they are the same for everyone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.cache import cache
from django.db.models import Count

from annotations.mappings import visibility
from annotations.mappings.models import Map, State
from annotations.mappings.sheets import loaded, meaning
from annotations.projects.models import Membership
from scoring.mapping.links import Link, NoMapReason, Status
from scoring.stats.auc import MIN_PER_CLASS, Sample, auc_estimates
from scoring.stats.coefficients import nominal_kappa
from scoring.stats.estimate import Estimate, proportion
from scoring.stats.roc import Curve, Ranking

FIRST = 5  # the paper judged five suggestions an item
NONE_DECIDED = "No item has been decided one by one yet."
MAX_TARGETS = 15


@dataclass(frozen=True)
class Accuracy:
    """How the suggestions did, as they stood before a curator first acted on each item."""

    items: int
    relevant: Estimate  # of the suggestions
    items_with_one: Estimate  # of all decided items
    mapped_with_one: Estimate  # of those that have a target
    by_rank: list[Estimate]  # of the mapped items: a target stood at this rank
    within_rank: list[Estimate]
    auc: Estimate
    curve: Curve | None


@dataclass(frozen=True)
class Agreement:
    items: int
    identical: Estimate
    has_target: Estimate
    main_target: Estimate
    relation: Estimate  # where the main target is the same


@dataclass(frozen=True)
class Reach:
    code: str
    label: str
    items: int
    reached: int = 0  # of an ICF chapter's categories
    categories: int = 0


@dataclass(frozen=True)
class Figures:
    accuracy: Accuracy
    in_bulk: int
    agreement: Agreement | None
    reach: list[Reach]
    no_map_reasons: dict[str, int]


def _confidence(offers: Sequence[tuple[list[Any], set[str]]]) -> tuple[Estimate, Curve | None]:
    rows = [
        (number, code, confidence, code in targets)
        for number, (offered, targets) in enumerate(offers)
        for code, confidence in offered
        if confidence is not None
    ]
    if offers and not rows:
        return Estimate.undefined("This method gives its suggestions no confidence."), None
    right = sum(row[3] for row in rows)
    if min(right, len(rows) - right) < MIN_PER_CLASS:
        reason = f"It takes {MIN_PER_CLASS} suggestions that were approved and {MIN_PER_CLASS} that were not."
        return Estimate.undefined(reason, len(rows)), None
    items, codes, confidences, approved = map(np.array, zip(*rows, strict=True))
    ranking = Ranking(confidences, approved)
    sample = Sample(approved, items, len(offers) + np.unique(codes, return_inverse=True)[1])
    return auc_estimates(ranking, sample)[0], ranking.curve()


def accuracy(offers: Sequence[tuple[list[Any], set[str]]]) -> Accuracy:
    """Each offer is an item's suggestions as (code, confidence), with the targets that it ended up with."""
    hits = [[code in targets for code, _ in offered] for offered, targets in offers]
    mapped = [row for row, (_, targets) in zip(hits, offers, strict=True) if targets]
    ranks = range(max(map(len, mapped), default=0))

    def share(count: int, of: int) -> Estimate:
        return proportion(count, of, NONE_DECIDED)

    with_one = sum(any(row[:FIRST]) for row in hits)
    return Accuracy(
        len(offers),
        share(sum(sum(row[:FIRST]) for row in hits), sum(len(row[:FIRST]) for row in hits)),
        share(with_one, len(hits)),
        share(with_one, len(mapped)),
        [share(sum(any(row[rank : rank + 1]) for row in mapped), len(mapped)) for rank in ranks],
        [share(sum(any(row[: rank + 1]) for row in mapped), len(mapped)) for rank in ranks],
        *_confidence(offers),
    )


def agreement(map: Map) -> Agreement:
    """Between the two blind decisions on each item, whatever was made of them afterwards."""
    decided: dict[int, list[list[Link]]] = defaultdict(list)
    for item, rows in visibility.blind_pairs(map).values_list("item", "decision__links"):
        decided[item].append([link for link in loaded(rows) if link.status != Status.REJECTED])
    mains = [(first[0], second[0]) for first, second in decided.values()]

    def kappa(pairs: Sequence[tuple[Link, Link]], field: str) -> Estimate:
        if len(pairs) < 2:
            return Estimate.undefined("It takes two such items that two curators have decided.", len(pairs))
        return nominal_kappa(*([str(getattr(pair[side], field)) for pair in pairs] for side in (0, 1)))

    identical = sum(meaning(first) == meaning(second) for first, second in decided.values())
    return Agreement(
        len(mains),
        proportion(identical, len(mains), "No item has been decided by two curators yet."),
        kappa(mains, "no_map"),
        kappa(mains, "target_code"),
        kappa([(a, b) for a, b in mains if a.target_code and a.target_code == b.target_code], "relation"),
    )


def _reach(map: Map, links: Sequence[Link]) -> list[Reach]:
    """The ICF's chapters, or for another target the concepts most linked to."""
    if not map.to_icf:
        used = Counter((link.target_code, link.target_label) for link in links)
        return [Reach(code, label, count) for (code, label), count in used.most_common(MAX_TARGETS)]
    labels = dict(map.target.concepts.filter(active=True).values_list("code", "label"))
    sizes = Counter(code[:2] for code in labels if code[1:2].isdigit())
    items = Counter(chapter for chapter, _ in {(link.target_code[:2], link.source_code) for link in links})
    reached = Counter(code[:2] for code in {link.target_code for link in links})
    in_order = sorted(sizes, key=lambda chapter: ("bsde".find(chapter[0]), chapter))
    return [Reach(each, labels.get(each, ""), items[each], reached[each], sizes[each]) for each in in_order]


def _figures(map: Map) -> Figures:
    settled = visibility.shared_decisions(map).filter(decision__state__in=visibility.SETTLED)
    offers, links, in_bulk = [], [], 0
    fields = ("decision__links", "first_decision__offered", "first_decision__step__bulk")
    for rows, offered, began_in_bulk in settled.values_list(*fields):
        approved = [link for link in loaded(rows) if link.status == Status.APPROVED]
        links += approved
        only_confirmed_in_bulk = approved[0].reviewer and not began_in_bulk
        if approved[0].bulk and not only_confirmed_in_bulk:  # nobody judged its suggestions, so they would flatter
            in_bulk += 1
        elif offered:
            offers.append((offered, {link.target_code for link in approved if not link.no_map}))
    reasons = Counter(link.no_map_reason for link in links if link.no_map)
    return Figures(
        accuracy(offers),
        in_bulk,
        agreement(map) if map.is_blind else None,
        _reach(map, [link for link in links if not link.no_map]),
        {reason.label: reasons[reason] for reason in NoMapReason if reasons[reason]},
    )


def figures(map: Map) -> Figures:
    found = cache.get_or_set(f"map-figures-{map.pk}-{map.created.timestamp()}-{map.revision}", lambda: _figures(map))
    assert isinstance(found, Figures)
    return found


def sections(member: Membership, map: Map) -> list[dict[str, Any]]:
    """Each section's items by state, its share that has a target, and who it is assigned to."""
    found: dict[str, dict[str, Any]] = {}
    groups = visibility.items(member, map).order_by("section").values_list("section", "state", "assignee")
    for section, state, assignee, size in groups.annotate(size=Count("pk")):
        row = found.setdefault(
            section, {"section": section, "assignee": None, "total": 0} | dict.fromkeys(State.values, 0)
        )
        row[state] += size
        row["total"] += size
        row["assignee"] = row["assignee"] or assignee
    for row in found.values():
        row["settled"] = row[State.MAPPED] + row[State.NO_MAP]
        row["waiting"] = row["total"] - row["settled"] - row[State.OPEN]
        row["progress"], row["coverage"] = row["settled"] / row["total"], row[State.MAPPED] / row["total"]
    return list(found.values())
