"""A map's items, what is suggested for them, and what curators decide."""

from __future__ import annotations

import uuid
from typing import Any

from django.db import models
from django.utils import timezone

from annotations.mappings.models.maps import Map, Upgrade
from annotations.projects.history import AppendOnly
from annotations.projects.models import User
from annotations.terminologies.models import MAX_CODE_LENGTH


class State(models.TextChoices):
    OPEN = "open", "Undecided"
    PROPOSED = "proposed", "Awaiting review"
    SEALED = "sealed", "Awaiting a second curator"
    DISPUTED = "disputed", "To reconcile"
    MAPPED = "mapped", "Mapped"
    NO_MAP = "no_map", "No target"


class Action(models.TextChoices):
    APPROVE = "approve", "Approved"
    NO_MAP = "no_map", "Found no target"
    REJECT = "reject", "Rejected"
    RESTORE = "restore", "Took back a rejection"
    CONFIRM = "confirm", "Confirmed"
    REOPEN = "reopen", "Reopened"
    FLAG = "flag", "Flagged"
    UNFLAG = "unflag", "Removed the flag"
    COMMENT = "comment", "Commented"
    KEEP = "keep", "Checked after the upgrade"
    CARRY = "carry", "Carried a decision over"
    COMPARE = "compare", "Completed the blind pair"
    IMPORT = "import", "Imported"
    UNDO = "undo", "Undid"


class Item(models.Model):
    """A source concept that the map covers. Read it through `visibility.items`, which applies the blinding."""

    map = models.ForeignKey(Map, models.CASCADE, related_name="items", db_index=False)
    code = models.CharField(max_length=MAX_CODE_LENGTH)
    label = models.TextField()
    section = models.CharField(max_length=200, blank=True)
    family = models.CharField(max_length=MAX_CODE_LENGTH, blank=True, help_text="The first of its siblings.")
    retired = models.BooleanField(db_default=False, help_text="The source release no longer has it.")
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    decision = models.ForeignKey("Decision", models.PROTECT, null=True, related_name="+", help_text="The latest.")
    first_decision = models.ForeignKey("Decision", models.PROTECT, null=True, related_name="+")
    compared = models.BooleanField(db_default=False, help_text="Two blind decisions are in, and open to everyone.")
    revision = models.PositiveIntegerField(db_default=0, help_text="Of the map, when this item last changed.")

    upgrade = models.ForeignKey(Upgrade, models.SET_NULL, null=True, related_name="+")
    notices = models.JSONField(null=True, help_text="What that upgrade changed for it.")

    class Meta:
        ordering = ["section", "code"]
        constraints = [models.UniqueConstraint(fields=["map", "code"], name="one_item_per_code")]
        indexes = [models.Index(fields=["map", "section", "code"]), models.Index(fields=["map", "family"])]

    def __str__(self) -> str:
        return f"{self.code} {self.label}"

    @property
    def suggested(self) -> list[dict[str, Any]]:
        """The rows of its suggestions. A new item has none until it is ranked."""
        return self.suggestions.rows if hasattr(self, "suggestions") else []


class Suggestions(models.Model):
    """What is offered for an item now. Each ranking replaces it; decisions keep their own copy."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="suggestions")
    confident = models.BooleanField(help_text="Whether the first is right at least nine times in ten.")
    no_target = models.BooleanField(help_text="Whether the item probably has no target.")
    no_target_reason = models.CharField(max_length=2, blank=True)
    digest = models.CharField(max_length=32)
    rows = models.JSONField(help_text="Best first: code, confidence, confident, why.")

    def __str__(self) -> str:
        return f"Suggestions for {self.item}"


class Step(AppendOnly):
    """One act of a curator, on any number of items. It is saved, and undone, as a whole."""

    map = models.ForeignKey(Map, models.PROTECT, related_name="steps")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, help_text="Chosen by the client, so that a retry saves nothing twice.")
    action = models.CharField(max_length=10, choices=Action)
    bulk = models.BooleanField(default=False)
    item_count = models.PositiveIntegerField()
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["map", "user", "key"], name="one_step_per_key")]

    def __str__(self) -> str:
        return self.get_action_display()


class Decision(AppendOnly):
    """An item as a step left it. The latest one says everything, so nothing needs replaying."""

    step = models.ForeignKey(Step, models.PROTECT, related_name="decisions")
    item = models.ForeignKey(Item, models.PROTECT, related_name="decisions")
    previous = models.ForeignKey("self", models.PROTECT, null=True, related_name="+", db_index=False)
    restores = models.BigIntegerField(null=True, help_text="For an undo: the decision that stands again, or 0.")
    action = models.CharField(max_length=10, choices=Action)
    blind = models.BooleanField(help_text="Whether it was made out of other people's sight.")
    state = models.CharField(max_length=10, choices=State)
    flagged = models.BooleanField()
    proposer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    checked = models.BigIntegerField(help_text="The last upgrade that it has been checked against, or 0.")
    comment = models.TextField(blank=True)
    links = models.JSONField(help_text="Targets, rejections, or the finding that there is no target.")
    offered = models.JSONField(help_text="The code and confidence of each suggestion that the curator had before them.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.item}"

    @property
    def stands_for(self) -> int:
        return self.pk if self.restores is None else self.restores


class BlindSheet(models.Model):
    """One curator's latest blind decision on an item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="blind_sheets", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "user"], name="one_blind_sheet_per_curator")]

    def __str__(self) -> str:
        return f"{self.user} on {self.item}"
