"""What curators say that each answer means: once for a shared scale, with overrides for single items."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from django.db import transaction

from annotations.mappings import visibility
from annotations.mappings.models import Classification, Map
from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.errors import InputError
from scoring.mapping.answers import Finding, Rule, Scale, answer_scales, check_rules
from scoring.mapping.links import Status


@dataclass(frozen=True)
class Classified:
    """A scale, with the latest classification of it and of each item that overrides it."""

    scale: Scale
    used: tuple[str, ...]  # its items whose answers can enter a profile
    rules: list[Rule]
    overrides: dict[str, list[Rule]]
    versions: dict[str, int]  # by item, and under "" for the scale

    @property
    def open_answers(self) -> int:
        """How many answers are still to classify. A number's whole range counts as one."""
        listed = {answer.code for answer in self.scale.answers if not answer.always_unknown}
        unranged = bool(self.scale.bounds) and all(rule.answer in listed for rule in self.rules)
        return len(listed - {rule.answer for rule in self.rules}) + unranged


def _latest(map: Map, up_to: int | None = None) -> dict[tuple[str, str], Classification]:
    rows = map.classifications.all() if up_to is None else map.classifications.filter(pk__lte=up_to)
    return {(row.scale, row.item): row for row in rows}


def _rules(row: Classification | None) -> list[Rule]:
    return [Rule(**rule | {"finding": Finding(rule["finding"])}) for rule in row.rules] if row else []


def rules_of(map: Map, up_to: int) -> list[Rule]:
    """Every rule that stood when the classification `up_to` had been saved."""
    return [rule for row in _latest(map, up_to).values() for rule in _rules(row)]


def last_classification(map: Map) -> int:
    return map.classifications.values_list("pk", flat=True).last() or 0


def _scales(map: Map) -> list[Scale]:
    return answer_scales(map.source.terminology(), set(map.items.values_list("code", flat=True)))


def scales_of(map: Map) -> list[Classified]:
    """The scales of the map's items, first those that most items of a profile would use."""
    approved = (link for link in visibility.shared_links(map) if link.status == Status.APPROVED)
    observed = {link.source_code for link in approved if link.perspective and link.perspective.observed}
    latest, found = _latest(map), []
    for scale in _scales(map):
        rows = {"": latest.get((scale.key, ""))} | {item: latest.get(("", item)) for item in scale.items}
        overrides = {item: _rules(row) for item, row in rows.items() if item and row and row.rules}
        used = tuple(item for item in scale.items if item in observed)
        versions = {item: row.pk for item, row in rows.items() if row}
        found.append(Classified(scale, used, _rules(rows[""]), overrides, versions))
    return sorted(found, key=lambda each: -len(each.used))


@transaction.atomic
def classify(
    member: Membership, map: Map, rules: Sequence[Rule], *, scale: str = "", item: str = "", version: int | None = None
) -> Classification:
    """Replace the rules of a `scale` or of one `item`. `version` is the classification that the curator saw, or 0."""
    require_role(member, Role.CURATOR)
    scales = _scales(map)
    if bool(scale) == bool(item) or not any(scale == each.key or item in each.items for each in scales):
        raise InputError("Name either one of this map's answer scales, or one of its items that has answers.")
    owned = [replace(rule, scale=scale, item=item) for rule in rules]
    check_rules(scales, owned)
    map.lock()
    last = map.classifications.filter(scale=scale, item=item).last()
    if last and _rules(last) == owned:
        return last
    if last and version is not None and version != last.pk:
        raise ConflictError(f"{last.user} has classified these answers meanwhile. Reload the page to see how.")
    audit.record(member, "classified answers", map, scale=scale, item=item)
    stored = [asdict(rule) for rule in owned]
    return Classification.objects.create(map=map, scale=scale, item=item, rules=stored, user=member.user)
