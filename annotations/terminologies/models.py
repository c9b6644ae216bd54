from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse

from annotations.imports.models import Import
from annotations.projects.models import Project
from scoring.io.terminologies import FORMATS
from scoring.terminology import Terminology

MAX_CODE_LENGTH = 500
CLASSIFICATIONS = {"claml", "tabulation", "mds", "fhir"}  # formats whose codes give the order of reading

Value = TypeVar("Value")

GROUP_NAMES = {  # the UMLS semantic groups
    "ACTI": "Activity", "ANAT": "Anatomy", "CHEM": "Chemical or drug", "CONC": "Concept or idea", "DEVI": "Device",
    "DISO": "Disorder", "GENE": "Gene", "GEOG": "Place", "LIVB": "Living being", "OBJC": "Object",
    "OCCU": "Occupation", "ORGA": "Organization", "PHEN": "Phenomenon", "PHYS": "Function", "PROC": "Procedure",
}  # fmt: skip


@lru_cache(maxsize=4)
def _stored_terminology(folder: Path, checksum: str) -> Terminology:
    return Terminology.load(folder)


class ReleaseQuerySet(models.QuerySet["Release"]):
    def published(self) -> ReleaseQuerySet:
        return self.filter(published__isnull=False)


class Release(models.Model):
    """One version of a terminology, for the whole site. It is hidden while it loads, and never changes afterwards."""

    title = models.CharField(max_length=200)
    version = models.CharField(max_length=100, blank=True)
    format = models.CharField(max_length=20)
    prefix = models.TextField("CURIE prefix", blank=True)
    system = models.TextField("FHIR code system", blank=True)
    checksum = models.CharField(max_length=64)

    concept_count = models.PositiveIntegerField("active concepts")
    retired_count = models.PositiveIntegerField("retired concepts")
    name_count = models.PositiveIntegerField("names")
    definition_count = models.PositiveIntegerField("definitions")
    relation_count = models.PositiveIntegerField("relations")

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="+", help_text="Which loaded it.")
    upload = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    published = models.DateTimeField(null=True)

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["title", "-version", "-pk"]

    def __str__(self) -> str:
        return self.title if self.version in self.title else f"{self.title} {self.version}"

    def url(self, project_id: int) -> str:
        return reverse("terminologies:release", args=[project_id, self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR) / "releases" / str(self.pk)

    @property
    def format_title(self) -> str:
        return FORMATS[self.format].title

    @property
    def is_in_code_order(self) -> bool:
        """Whether people know its concepts by their codes, as in a classification or a form."""
        return self.format in CLASSIFICATIONS or self.prefix == "ICF"

    def is_in_use(self) -> bool:
        """Whether a row of any app protects it, as a study does."""
        relations: Iterable[Any] = self._meta.get_fields(include_hidden=True)
        return any(
            relation.related_model._base_manager.filter(**{relation.field.name: self}).exists()
            for relation in relations
            if getattr(relation, "on_delete", None) is models.PROTECT
        )

    def terminology(self) -> Terminology:
        """The whole release with its graph, which each process loads once."""
        return _stored_terminology(self.folder, self.checksum)

    def find(self, codes: Iterable[str]) -> dict[str, Concept]:
        """The concepts of those codes that the release has."""
        wanted = {code for code in codes if "\0" not in code}  # PostgreSQL refuses even to look for that
        return {concept.code: concept for concept in self.concepts.filter(code__in=wanted)}


class Detail(Generic[Value]):
    """A key of `Concept.details`, which leaves out whatever is empty."""

    def __init__(self, empty: type[Value]) -> None:
        self._empty = empty

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, concept: Any, owner: type) -> Value:
        found: Value | None = concept and concept.details.get(self._name)
        return found or self._empty()


class Concept(models.Model):
    """Everything that a concept's card shows, so that drawing one loads no graph. Other rows refer to it by code."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="concepts", db_index=False)
    code = models.CharField(max_length=MAX_CODE_LENGTH)
    label = models.TextField()
    tag = models.TextField(blank=True, help_text="The semantic tag or type.")
    active = models.BooleanField()
    is_top = models.BooleanField(help_text="Whether the tree starts with it.")
    details = models.JSONField()

    preferred = Detail(list[str])
    synonyms = Detail(list[str])
    related_names = Detail(list[str])
    definitions = Detail(list[str])
    inclusions = Detail(list[str])
    exclusions = Detail(list[str])
    xrefs = Detail(list[str])
    group = Detail(str)
    source = Detail(str)
    section = Detail(str)
    wording = Detail(str)
    residual = Detail(bool)
    answers = Detail(list[dict[str, str]])  # code, text
    properties = Detail(list[dict[str, str]])  # name, value
    parents = Detail(list[dict[str, str]])  # code, label
    attributes = Detail(list[dict[str, str]])  # type, kind, code, label
    history = Detail(list[dict[str, str]])  # type, code, label: what became of it
    predecessors = Detail(list[dict[str, str]])  # type, code, label: the retired concepts that point to it
    children = Detail(list[str])  # codes, in the tree's order

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "code"], name="one_concept_per_code")]
        indexes = [models.Index(fields=["release"], condition=Q(is_top=True), name="top_concepts")]

    def __str__(self) -> str:
        return f"{self.label} ({self.code})"

    @property
    def frequency(self) -> float | None:
        """How often a local code is used, if its table says."""
        found: float | None = self.details.get("frequency")
        return found

    @property
    def other_names(self) -> list[str]:
        """Its names, but for those that only repeat the label, as a fully specified name does."""
        repeats = {self.label.casefold(), f"{self.label} ({self.tag})".casefold()}
        return [name for name in (*self.preferred, *self.synonyms) if name.casefold() not in repeats]

    @property
    def child_count(self) -> int:
        return len(self.children)
