"""The dashboard's figures. They rest on shared decisions alone, so they are the same for everyone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.core.cache import cache
from django.db.models import Count, TextField
from django.db.models.functions import Cast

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
_LINK_TEXTS = ("target_code", "target_label", "status", "no_map_reason", "reviewer")
_LINK = pl.Struct({**dict.fromkeys(_LINK_TEXTS, pl.String), "bulk": pl.Boolean})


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


def _confidence(offers: pl.DataFrame) -> tuple[Estimate, Curve | None]:
    rows = offers.drop_nulls("confidence")
    if len(offers) and not len(rows):
        return Estimate.undefined("This method gives its suggestions no confidence."), None
    approved = rows["hit"].to_numpy()
    if min(approved.sum(), (~approved).sum()) < MIN_PER_CLASS:
        reason = f"It takes {MIN_PER_CLASS} suggestions that were approved and {MIN_PER_CLASS} that were not."
        return Estimate.undefined(reason, len(rows)), None
    items, codes = (rows[name].rank("dense").cast(pl.Int64).to_numpy() - 1 for name in ("item", "target_code"))
    ranking = Ranking(rows["confidence"].to_numpy(), approved)
    return auc_estimates(ranking, Sample(approved, items, items.max() + 1 + codes))[0], ranking.curve()


def accuracy(offers: pl.DataFrame) -> Accuracy:
    """A row per suggestion: `item`, `rank`, `target_code`, `confidence`, `hit`, and if its item is `mapped`."""
    first, hits, of_mapped = offers.filter(pl.col("rank") <= FIRST), offers.filter("hit"), offers.filter("mapped")
    items, mapped = offers["item"].n_unique(), of_mapped["item"].n_unique()
    ranks, first_hits = of_mapped["rank"].unique().sort(), hits.group_by("item").agg(pl.min("rank"))["rank"]

    def share(rows: pl.Series, of: int) -> Estimate:
        return proportion(int(rows.sum()), of, NONE_DECIDED)

    return Accuracy(
        items,
        share(first["hit"], len(first)),
        share(first_hits <= FIRST, items),
        share(first_hits <= FIRST, mapped),
        [share(hits["rank"] == rank, mapped) for rank in ranks],
        [share(first_hits <= rank, mapped) for rank in ranks],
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


def _reach(map: Map, links: pl.DataFrame) -> list[Reach]:
    """The ICF's chapters, or for another target the concepts most linked to."""
    if not map.to_icf:
        used = links.group_by("target_code").agg(pl.last("target_label").fill_null(""), pl.len())
        return [
            Reach(*row) for row in used.sort("len", "target_code", descending=[True, False]).head(MAX_TARGETS).rows()
        ]
    labels = dict(map.target.concepts.filter(active=True).values_list("code", "label"))
    sizes = Counter(code[:2] for code in labels if code[1:2].isdigit())
    items = Counter(links.select("item", pl.col("target_code").str.head(2)).unique()["target_code"])
    reached = Counter(links["target_code"].unique().str.head(2))
    in_order = sorted(sizes, key=lambda chapter: ("bsde".find(chapter[0]), chapter))
    return [Reach(each, labels.get(each, ""), items[each], reached[each], sizes[each]) for each in in_order]


def _settled(map: Map) -> pl.DataFrame:
    """A row per settled `item`. Its JSON is parsed by the column, since each decision changes the figures."""
    settled = visibility.shared_decisions(map).filter(decision__state__in=visibility.SETTLED)
    texts = (Cast(field, TextField()) for field in ("decision__links", "first_decision__offered"))
    schema = {"item": pl.Int64, "links": pl.String, "offered": pl.String, "began_in_bulk": pl.Boolean}
    rows = pl.DataFrame(list(settled.values_list("pk", *texts, "first_decision__step__bulk")), schema, orient="row")
    return rows.with_columns(pl.col("links").str.json_decode(pl.List(_LINK)))


def _offers(items: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """What `accuracy` takes."""
    pair = pl.col("offered").list
    return (
        items.select("item", pl.col("offered").str.json_decode(pl.List(pl.List(pl.String))))
        .explode("offered", empty_as_null=False)
        .drop_nulls()
        .select("item", target_code=pair.first(), confidence=pair.last().cast(pl.Float64))
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("item"))
        .join(targets.select("item", "target_code", hit=True).unique(), on=["item", "target_code"], how="left")
        .with_columns(pl.col("hit").fill_null(False), mapped=pl.col("item").is_in(targets["item"].implode()))
        .sort("item", "rank")
    )


def _figures(map: Map) -> Figures:
    settled = _settled(map)
    links = settled.drop("offered").explode("links", empty_as_null=False).unnest("links")
    approved = links.filter(status=Status.APPROVED.value)
    # Nobody judged the suggestions of an item that was decided in bulk, so they would flatter. A review may be in bulk.
    in_bulk = approved.filter("bulk", pl.col("began_in_bulk") | pl.col("reviewer").is_null())["item"].unique()
    targets, reasons = approved.drop_nulls("target_code"), Counter(approved["no_map_reason"].drop_nulls())
    return Figures(
        accuracy(_offers(settled.filter(~pl.col("item").is_in(in_bulk.implode())), targets)),
        len(in_bulk),
        agreement(map) if map.is_blind else None,
        _reach(map, targets),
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
