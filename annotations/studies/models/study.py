from __future__ import annotations

import uuid
from pathlib import Path

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from annotations.corpora.models import Corpus, MentionRun
from annotations.jobs.models import Job
from annotations.projects.models import Project, User
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.similarity.options import SimilarityOptions
from scoring.stats.consensus import Maybe, Policy, Rule

QUESTION = (
    "Considering a patient with {population}, from a clinical standpoint, "
    "would you say that these two concepts could be used interchangeably?"
)
LISTED = "list"  # the `found_by` of a pair that was brought to its study
MAYBE_CHOICES = [(Maybe.YES.value, "Yes, as in the paper"), (Maybe.NO.value, "No")]
RULE_CHOICES = [
    (Rule.ALL.value, "Every rater says yes, as in the paper"),
    (Rule.MAJORITY.value, "Most raters say yes"),
    (Rule.ADJUDICATED.value, "The raters agree, or a curator rules so"),
]


class Study(models.Model):
    """One set of pairs, scored in one way, and the question that physicians answer about each."""

    class State(models.TextChoices):
        PREPARING = "preparing"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Source(models.TextChoices):
        NOTES = "notes", "Find them in the notes"
        LIST = "list", "Upload a list of pairs, or ratings made elsewhere"

    # What an answer means depends on these, so the first rating fixes them.
    PROTOCOL = ("population", "question", "guidelines", "maybe", "rule")

    project = models.ForeignKey(Project, models.PROTECT, related_name="studies")
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False, help_text="Keys its files and caches.")
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    created = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    population = models.CharField(
        max_length=200, help_text="Completes “Considering a patient with …”, such as “chronic kidney disease”."
    )
    question = models.TextField(max_length=1000, blank=True, help_text="Leave it empty for the paper's question.")
    guidelines = models.TextField(max_length=10_000, blank=True, help_text="Raters can open these at any time.")
    maybe = models.CharField("maybe counts as", max_length=3, choices=MAYBE_CHOICES, default=Maybe.YES.value)
    rule = models.CharField("a pair is similar if", max_length=12, choices=RULE_CHOICES, default=Rule.ALL.value)
    raters_per_pair = models.PositiveSmallIntegerField(
        default=2,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="A pair counts once it has this many answers.",
    )
    overlap = models.PositiveIntegerField(
        "pairs that every rater sees",
        default=0,
        validators=[MaxValueValidator(10**6)],
        help_text="They come first. To divide the rest among the raters, set one rater per pair.",
    )
    show_path = models.BooleanField(
        "show the path diagram", default=True, help_text="It helps raters, but hints at the ontological measure."
    )
    chain_groups = models.BooleanField(default=False, help_text="Whether one accepted pair joins two groups.")

    source = models.CharField("pairs", max_length=10, choices=Source, default=Source.NOTES)
    release = models.ForeignKey(Release, models.PROTECT, related_name="+", verbose_name="terminology")
    snomed = models.ForeignKey(
        Release, models.PROTECT, null=True, blank=True, related_name="+", help_text="For the paths of UMLS concepts."
    )
    corpus = models.ForeignKey(Corpus, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="notes")
    mention_run = models.ForeignKey(MentionRun, models.PROTECT, null=True, related_name="+")
    options = models.JSONField(default=dict, help_text="The filters, method, weights and seed.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+", help_text="Its latest run.")

    measures = models.JSONField(default=list, help_text="The names of the measures that its pairs have.")
    funnel = models.JSONField(default=list, help_text="The notes, mentions and concepts left after each filter.")
    note_types = models.JSONField(default=list)
    brackets = models.JSONField(default=list)
    compared = models.BigIntegerField(null=True, help_text="How many pairs the candidates were chosen from.")
    note_threshold = models.FloatField(null=True)
    model = models.TextField("embedding model", blank=True)
    practice = models.JSONField(default=list, help_text="Pairs from outside the study, to warm up on.")

    pair_count = models.PositiveIntegerField(default=0, help_text="Raising it publishes the pairs numbered below it.")
    revision = models.PositiveBigIntegerField(default=0, help_text="Rises with whatever may change a result.")
    first_rated = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.url("detail")

    def url(self, page: str, *args: object) -> str:
        return reverse(f"studies:{page}", args=[self.project_id, self.pk, *args])

    @property
    def asked(self) -> str:
        return self.question or QUESTION.format(population=self.population)

    @property
    def policy(self) -> Policy:
        return Policy(Maybe(self.maybe), Rule(self.rule), self.raters_per_pair)

    @property
    def similarity_options(self) -> SimilarityOptions:
        return SimilarityOptions.from_json(self.options)

    @property
    def pairs(self) -> models.QuerySet[Pair]:
        """The published pairs. A run that is still writing has numbered its own beyond these."""
        return Pair.objects.filter(study=self, number__lt=self.pair_count)

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.is_open

    @property
    def status(self) -> str:
        """Its state in words, which say why a study has no pairs when nothing is preparing them."""
        if self.pair_count or self.is_running:
            return self.get_state_display()
        return "Needs attention" if self.job else "Waiting for pairs"

    @property
    def has_notes(self) -> bool:
        """Whether it was made from notes that are still here."""
        return self.mention_run_id is not None and self.corpus is not None and not self.corpus.deleted

    @property
    def has_simulated_raters(self) -> bool:
        return self.raters.filter(simulated=True, done__gt=0).exists()

    @property
    def folder(self) -> Path:
        """Where pairs and ratings wait for a worker. Nothing made from note text belongs here."""
        return Path(settings.DATA_DIR) / "studies" / self.uid.hex


class Pool(models.TextChoices):
    MAIN = "main"
    BRACKET = "bracket", "Bracket sample"
    ADDED = "added", "Added for a group"  # chosen because of earlier answers, so no fair test of a measure


class Pair(models.Model):
    """Two concepts. Pairs are numbered and inserted in a random order, so neither number nor id tells a rank."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    number = models.PositiveIntegerField()
    claims = models.PositiveIntegerField(default=0, help_text="The raters who have answered it or hold it open.")
    code_a = models.CharField(max_length=MAX_CODE_LENGTH)
    code_b = models.CharField(max_length=MAX_CODE_LENGTH)
    label_a = models.TextField()
    label_b = models.TextField()
    pool = models.CharField(max_length=10, choices=Pool, default=Pool.MAIN)
    bracket = models.TextField(blank=True)
    found_by = models.TextField(blank=True)
    scores = models.JSONField(help_text="By measure; null where one is undefined.")
    path = models.JSONField(null=True, help_text="The steps from code_a to code_b, so that rating loads no graph.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_pair_per_number"),
            models.UniqueConstraint(fields=["study", "code_a", "code_b"], name="one_pair_per_two_codes"),
            models.CheckConstraint(condition=~Q(code_a=F("code_b")), name="pair_has_two_concepts"),
        ]

    def __str__(self) -> str:
        return f"{self.label_a} and {self.label_b}"
