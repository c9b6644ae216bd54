from django.db import models
from django.utils import timezone

from annotations.projects.history import AppendOnly
from annotations.projects.models import User
from annotations.studies.models.study import Pair, Study
from annotations.terminologies.models import MAX_CODE_LENGTH

MAX_COMMENT = 2000
SIMULATED = " (simulated)"


class Answer(models.TextChoices):
    YES = "yes"
    MAYBE = "maybe"
    NO = "no"
    SKIP = "skip", "Skipped"


VERDICTS = Answer.choices[:3]


class Rater(models.Model):
    """Someone's standing in a study. A physician needs no row to start rating; an imported rater has no user."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=320, help_text="As figures and exports show it.")
    simulated = models.BooleanField(default=False)
    removed = models.BooleanField(default=False)
    unblinded = models.DateTimeField(null=True, help_text="When they were first let see scores or others' answers.")

    done = models.PositiveIntegerField(default=0, help_text="Pairs answered or skipped.")
    skipped = models.PositiveIntegerField(default=0)
    expected = models.PositiveIntegerField(default=0, help_text="Their likely share of the pairs.")
    cursor = models.PositiveIntegerField(default=0, help_text="No pair numbered below this is left for them to claim.")

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["study", "user"], name="one_rater_per_user"),
            models.UniqueConstraint(fields=["study", "name"], name="one_rater_per_name"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def answered(self) -> int:
        return self.done - self.skipped


class SeenPair(models.Model):
    """A pair whose scores someone saw in a study that has since been deleted. They are never asked to rate it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    code_a = models.CharField(max_length=MAX_CODE_LENGTH)
    code_b = models.CharField(max_length=MAX_CODE_LENGTH)

    class Meta:
        indexes = [models.Index(fields=["user", "code_a", "code_b"], name="seen_pairs")]

    def __str__(self) -> str:
        return f"{self.code_a} and {self.code_b}"


class Assignment(models.Model):
    """A pair in one rater's queue, with a copy of their latest rating. Its id is the only one that a rater sees."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments", db_index=False)
    swapped = models.BooleanField(default=False, help_text="Whether code_b is on the left.")
    answer = models.CharField(max_length=5, choices=Answer, blank=True, help_text="Empty while it is open.")
    comment = models.TextField(blank=True)
    flagged = models.CharField(max_length=MAX_CODE_LENGTH, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["pair", "rater"], name="one_assignment_per_rater")]
        indexes = [models.Index(fields=["rater", "answer", "id"], name="queue")]

    def __str__(self) -> str:
        return f"{self.pair}, for {self.rater}"

    @property
    def sides(self) -> list[dict[str, str]]:
        """The code and label on the left, then on the right."""
        pair = self.pair
        both = [{"code": pair.code_a, "label": pair.label_a}, {"code": pair.code_b, "label": pair.label_b}]
        return both[::-1] if self.swapped else both


class Rating(AppendOnly):
    """One answer as it was given. A rater's last row for a pair stands; an empty answer is an undo.

    A row whose revision its study has not reached belongs to an unfinished import, and does not count.
    """

    study = models.ForeignKey(Study, models.PROTECT, related_name="ratings", db_index=False)
    revision = models.PositiveBigIntegerField(help_text="The study's revision that added it.")
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="ratings")
    rater = models.ForeignKey(Rater, models.PROTECT, related_name="ratings", db_index=False)
    answer = models.CharField(max_length=5, choices=Answer, blank=True)
    comment = models.TextField(blank=True, max_length=MAX_COMMENT)
    flagged = models.CharField(max_length=MAX_CODE_LENGTH, blank=True, help_text="The code of a wrong concept.")
    rated_at = models.DateTimeField(default=timezone.now)
    # An imported rating has no key, and the rest only if its file did.
    key = models.UUIDField(null=True, help_text="Chosen by the client, so that a retry adds nothing.")
    seconds = models.FloatField(null=True, help_text="How long the pair was on screen.")
    swapped = models.BooleanField(null=True)
    path_shown = models.BooleanField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["rater", "key"], name="one_rating_per_key")]
        indexes = [models.Index(fields=["study", "revision"], name="ratings_since")]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class Ruling(AppendOnly):
    """An adjudicator's answer, kept apart from the ratings. The last one stands; an empty answer withdraws it."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="rulings")
    pair = models.ForeignKey(Pair, models.PROTECT, related_name="rulings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    answer = models.CharField(max_length=5, choices=VERDICTS, blank=True)
    comment = models.TextField(blank=True, max_length=MAX_COMMENT)
    ruled_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Ruling {self.pk}"
