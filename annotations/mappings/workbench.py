"""Everything that the workbench shows of one item, in a fixed number of queries."""

from collections.abc import Iterable
from typing import Any

from annotations.mappings import steps, visibility
from annotations.mappings.decisions import signed_offer
from annotations.mappings.defaults import likely_perspective, likely_relation
from annotations.mappings.models import Action, Decision, Item, Map, State
from annotations.mappings.sheets import Sheet, stored
from annotations.projects.models import Membership
from annotations.terminologies.models import Concept
from scoring.mapping.links import Link

ROW_FIELDS = ("id", "code", "label", "section", "version", "state", "flagged", "recheck", "proposer", "assignee")
MAX_SIBLINGS = 20
MAX_HISTORY = 100


def concept_facts(concept: Concept) -> dict[str, Any]:
    """What helps to judge a concept, on either side of a link."""
    names = ("code", "label", "active", "other_names", "definitions", "inclusions", "exclusions", "parents")
    return {name: getattr(concept, name) for name in (*names, "tag", "wording", "answers", "frequency")}


def candidate(map: Map, item: Item, source: Concept | None, target: Concept) -> dict[str, Any]:
    return concept_facts(target) | {
        "relation": likely_relation(source, target, item.suggested, to_icf=map.to_icf),
        "perspective": likely_perspective(source, target.code) if map.to_icf else "",
    }


def _codes(links: Iterable[Link]) -> set[str]:
    return {link.target_code for link in links}


def history_entry(decision: Decision) -> dict[str, Any]:
    sheet, before = Sheet.of(decision), Sheet.of(decision.previous)
    if decision.action in (Action.REJECT, Action.RESTORE):
        moved = set(sheet.rejections) ^ set(before.rejections)
        what = "; ".join(sorted(f"{link.target_code} {link.target_label}" for link in moved))
    elif decision.action in (Action.FLAG, Action.UNFLAG, Action.COMMENT, Action.REOPEN):
        what = ""
    else:
        what = "The curators differ" if decision.state == State.DISPUTED else steps.summary(sheet)
    return {
        "id": decision.pk,
        "time": decision.step.time,
        "curator": str(decision.step.user),
        "action": decision.get_action_display(),
        "what": what,
        "comment": decision.comment,
        "bulk": decision.step.bulk,
        "blind": decision.blind,
        "offered": [code for code, _ in decision.offered],
    }


def _notices(member: Membership, map: Map, item: Any) -> list[dict[str, Any]]:
    """What upgrades changed. A retired item's decision can be carried only to a replacement that is undecided."""
    notices: list[dict[str, Any]] = item.notices if item.recheck else []
    if not item.retired:
        return notices
    offered = [new["code"] for notice in notices for new in notice["replacements"]]
    undecided = visibility.items(member, map).filter(code__in=offered, state=State.OPEN, retired=False)
    heirs = set(undecided.values_list("code", flat=True))
    return [
        notice | {"replacements": [new for new in notice["replacements"] if new["code"] in heirs]} for notice in notices
    ]


def item_detail(member: Membership, map: Map, item: Any) -> dict[str, Any]:
    """`item` comes from `visibility.all_items`."""
    seen = visibility.decisions(member, map).filter(item=item).select_related("previous")
    history = list(seen[:MAX_HISTORY])
    sheet = Sheet.of(next((decision for decision in history if decision.pk == item.version), None))
    pair = list(visibility.blind_pairs(map).filter(item=item)) if item.compared else []
    blind = [(str(each.user), Sheet.of(each.decision).links) for each in pair]
    siblings = []
    if item.family:
        family = visibility.items(member, map).filter(family=item.family, retired=False).exclude(pk=item.pk)
        siblings = list(family.values(*ROW_FIELDS)[:MAX_SIBLINGS])
    notices = _notices(member, map, item)

    sources = map.source.find([item.code, *(sibling["code"] for sibling in siblings)])
    if item.retired and item.code not in sources and item.upgrade:
        sources |= item.upgrade.old.find([item.code])
    source = sources.get(item.code)
    offer = getattr(item, "suggestions", None)
    offered = [] if item.retired else item.suggested
    wanted = {row["code"] for row in offered} | _codes(sheet.links) | _codes(k for _, links in blind for k in links)
    wanted |= {new["code"] for notice in notices if notice["side"] == "target" for new in notice["replacements"]}
    wanted |= {notice["code"] for notice in notices if notice["side"] == "target"}
    targets = map.target.find(wanted)
    usable = {code for code, concept in targets.items() if concept.active} - _codes(sheet.rejections)

    # A team's own columns, such as a unit or a department, tell its codes apart. A standard's properties are clutter.
    own_columns = source.properties if source and map.source.format == "table" else []

    def perspective(code: str) -> str:
        return likely_perspective(sources.get(code)) if map.to_icf else ""

    return {name: getattr(item, "assignee_id" if name == "assignee" else name) for name in ROW_FIELDS} | {
        "retired": item.retired,
        "concept": source and concept_facts(source) | {"properties": own_columns},
        "perspective": perspective(item.code),
        "suggestions": [row for row in offered if row["code"] in usable],
        "no_target": bool(offer and offer.no_target),
        "no_target_reason": offer.no_target_reason if offer else "",
        "offer": signed_offer(item),
        "links": stored(sheet.links),
        "rejections": stored(sheet.rejections),
        "targets": {code: candidate(map, item, source, concept) for code, concept in targets.items()},
        "blind_decisions": [{"curator": name, "links": stored(links)} for name, links in blind],
        "siblings": [sibling | {"perspective": perspective(sibling["code"])} for sibling in siblings],
        "notices": notices,
        "history": [history_entry(decision) for decision in history],
    }
