"""What curators decide about items, one at a time or many at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.core import signing
from django.utils import timezone

from annotations.mappings import steps
from annotations.mappings.defaults import likely_perspective, likely_relation
from annotations.mappings.models import Action, Item, Map, Review, Step
from annotations.mappings.sheets import Sheet
from annotations.mappings.steps import Change, Place
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.errors import InputError
from scoring.mapping.links import Link, NoMapReason, Perspective, Relation

ACTIONS = [action for action in Action if action not in (Action.COMPARE, Action.IMPORT, Action.UNDO)]
_SETTLING = (Action.APPROVE, Action.NO_MAP, Action.CONFIRM, Action.KEEP, Action.CARRY)


@dataclass(frozen=True)
class Target:
    """What is left out is filled in as the workbench would offer it."""

    code: str
    relation: str = ""
    perspective: str = ""
    note: str = ""  # goes into exports


@dataclass(frozen=True)
class Edit:
    item: str  # its code
    action: str
    targets: Sequence[Target] = ()  # to approve, reject or restore
    reason: str = ""  # why there is no target
    note: str = ""  # on there being no target; goes into exports
    comment: str = ""  # stays in the item's history
    to: str = ""  # the item that a retired item's decision is carried to
    version: int | None = None  # of the item as the curator saw it
    offer: str = ""  # the suggestions that they saw, from `signed_offer`


def current_offer(item: Item) -> list[Any]:
    return [[row["code"], row["confidence"]] for row in item.suggested]


def signed_offer(item: Item) -> str:
    """The ranking may change while a curator reads, so the page hands back what it showed."""
    return signing.Signer(salt=f"offer {item.pk}").sign_object(current_offer(item))


def _offered(item: Item, offer: str) -> Any:
    try:
        return signing.Signer(salt=f"offer {item.pk}").unsign_object(offer) if offer else current_offer(item)
    except signing.BadSignature:
        raise InputError(f"That is not an offer that was made for {item.code}. Reload the item.") from None


class _Editor:
    """Turns one curator's edits into changes, by the rules of one map."""

    def __init__(
        self, member: Membership, map: Map, edits: Sequence[Edit], places: Mapping[str, Place], bulk: bool
    ) -> None:
        self.user, self.map, self.places, self.bulk = member.user, map, places, bulk
        self.signature: dict[str, Any] = {"author": str(self.user), "date": timezone.localdate(), "bulk": bulk}
        self.sources = map.source.find(edit.to or edit.item for edit in edits if edit.targets or edit.to)
        standing = (link.target_code for place in self.places.values() for link in place.sheet.links)
        self.targets = map.target.find({*standing, *(target.code for edit in edits for target in edit.targets)})

    def changes(self, edit: Edit) -> Iterator[Change]:
        place = self.places[edit.item]
        if edit.version is not None and edit.version != place.version:
            raise steps.stale(place, "Your change was not saved.")
        if lost := self._lost_target(place, edit):
            if self.bulk:
                return  # it stays in the queue
            raise InputError(f"{lost} is retired, so {edit.item} cannot keep it. Choose another target, or none.")
        if edit.action == Action.CARRY:
            yield self._carried(place, edit)
        before = place.sheet
        after = self._edited(place, before, edit)
        if edit.action in _SETTLING:
            after = replace(after, checked=place.item.upgrade_id or 0)
        if after != before or edit.comment:
            action = Action.CONFIRM if before.is_proposed and after.links and not after.is_proposed else edit.action
            yield Change(place, Action(action), after, edit.comment, _offered(place.item, edit.offer))

    def _lost_target(self, place: Place, edit: Edit) -> str:
        """A retired target that the edit would let stand. Letting a retired item go lets nothing stand."""
        if edit.action not in (Action.KEEP, Action.CONFIRM) or place.item.retired:
            return ""
        codes = (link.target_code for link in place.sheet.links if not link.no_map)
        return next((code for code in codes if not (code in self.targets and self.targets[code].active)), "")

    def _edited(self, place: Place, sheet: Sheet, edit: Edit) -> Sheet:
        item = place.item
        match edit.action:
            case Action.APPROVE:
                return self._deciding(place, [self._link(item, target) for target in self._targets_of(edit)])
            case Action.NO_MAP:
                if self.map.to_icf and not edit.reason:
                    raise InputError(f"The ICF linking rules ask why {item.code} has no category. Choose a reason.")
                reason = NoMapReason(edit.reason) if edit.reason else None
                return self._deciding(place, [self._signed(item, no_map_reason=reason, comment=edit.note)])
            case Action.REJECT:
                return sheet.rejecting([self._rejection(item, sheet, target) for target in self._targets_of(edit)])
            case Action.RESTORE:
                return sheet.restoring({target.code for target in self._targets_of(edit)})
            case Action.CONFIRM:
                if not sheet.is_proposed or sheet.proposer == self.user.pk:
                    raise InputError(f"{item.code} has no decision by someone else that awaits review.")
                return sheet.confirming(str(self.user), bulk=self.bulk)
            case Action.REOPEN:
                return sheet.deciding([])
            case Action.FLAG | Action.UNFLAG:
                return replace(sheet, flagged=edit.action == Action.FLAG)
            case Action.COMMENT | Action.KEEP | Action.CARRY:
                return sheet
        raise InputError(f"Choose one of these actions: {', '.join(ACTIONS)}.")

    def _deciding(self, place: Place, links: Sequence[Link]) -> Sheet:
        """Deciding what someone else has proposed confirms it. Deciding what already stands changes nothing."""
        sheet = place.sheet
        if place.item.retired:
            raise InputError(f"{place.item.code} is retired. Carry its decision to another item, or let it go.")
        if sheet.says(links) and sheet.is_proposed and sheet.proposer != self.user.pk:
            return sheet.confirming(str(self.user), bulk=self.bulk)
        if sheet.says(links) and not (sheet.links[0].bulk and self.map.review == Review.NONE):
            return sheet
        reconciling = self.map.is_blind and place.item.compared
        needs_another = self.map.review != Review.NONE and not reconciling
        return sheet.deciding(links, self.user.pk if needs_another else None)

    def _carried(self, place: Place, edit: Edit) -> Change:
        if not (place.item.retired and place.sheet.links and edit.to):
            raise InputError("Only a retired item's decision can be carried over, and `to` names its replacement.")
        heir = self.places[edit.to]
        if heir.sheet.links or heir.item.retired:
            raise ConflictError(f"{edit.to} is already decided or retired, so nothing was carried over.")
        kept = ("target_code", "target_label", "relation", "no_map_reason", "comment")
        links = []
        for link in place.sheet.links:
            said = {name: getattr(link, name) for name in kept}
            if link.perspective:  # the replacement may ask for a goal where the retired item asked for performance
                asked = likely_perspective(self.sources.get(edit.to), link.target_code)
                said["perspective"] = link.perspective if asked.observed and link.perspective.observed else asked
            links.append(self._signed(heir.item, **said))
        sheet = replace(self._deciding(heir, links), checked=heir.item.upgrade_id or 0)
        return Change(heir, Action.CARRY, sheet, f"From {place.item}", current_offer(heir.item))

    @staticmethod
    def _targets_of(edit: Edit) -> Sequence[Target]:
        if not edit.targets or len({target.code for target in edit.targets}) < len(edit.targets):
            raise InputError("Name at least one target, and each only once.")
        return edit.targets

    def _signed(self, item: Item, **said: Any) -> Link:
        return Link(item.code, source_label=item.label, **self.signature, **said)

    def _link(self, item: Item, target: Target) -> Link:
        concept, source, to_icf = self.targets.get(target.code), self.sources.get(item.code), self.map.to_icf
        if concept is None or not concept.active:
            raise InputError(f"{target.code} is not an active concept of {self.map.target}. Choose another target.")
        if to_icf and concept.residual and not self.map.options["residuals"]:
            raise InputError(
                f"{concept} is an “other specified” or “unspecified” category, which this map does not allow. "
                "Choose its parent, or allow them in the map's settings."
            )
        if target.perspective and not to_icf:
            raise InputError("Only a link to the ICF has a perspective.")
        return self._signed(
            item,
            target_code=concept.code,
            target_label=concept.label,
            relation=Relation(target.relation or likely_relation(source, concept, item.suggested, to_icf=to_icf)),
            perspective=Perspective(target.perspective or likely_perspective(source, concept.code)) if to_icf else None,
            comment=target.note,
        )

    def _rejection(self, item: Item, sheet: Sheet, target: Target) -> Link:
        if (concept := self.targets.get(target.code)) is None:
            raise InputError(f"{target.code} is not in {self.map.target}.")
        if any(link.target_code == target.code for link in sheet.links):
            raise InputError(f"{target.code} is a target of {item.code}. Reopen the item before rejecting it.")
        return self._signed(item, target_code=concept.code, target_label=concept.label, relation=Relation.RELATED)


def changes(
    member: Membership, map: Map, edits: Sequence[Edit], places: Mapping[str, Place], *, bulk: bool = False
) -> list[Change]:
    """What `edits` make of the items in `places`."""
    require_role(member, Role.CURATOR)
    if not map.is_ready:
        raise ConflictError("This map's suggestions are not ready yet.")
    editor = _Editor(member, map, edits, places, bulk)
    return [change for edit in edits for change in editor.changes(edit)]


def decide(member: Membership, map: Map, edits: Sequence[Edit], key: UUID | None = None) -> Step | None:
    """Save all of `edits` as one step, or none."""
    codes = [code for edit in edits for code in (edit.item, edit.to) if code]
    if len(set(codes)) < len(codes):
        raise InputError("A step changes each item once.")

    def plan(map: Map) -> list[Change]:
        places = steps.places(member, map, map.items.filter(code__in=codes))
        if unknown := set(codes) - places.keys():
            raise InputError(f"{min(unknown)} is not one of this map's items.")
        return changes(member, map, edits, places)

    return steps.take(member, map, plan, key)
