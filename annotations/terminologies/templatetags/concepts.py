"""The parts of a concept's screens that other apps use too."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import template
from django.template import Context

from annotations.terminologies.diagrams import path
from annotations.terminologies.models import GROUP_NAMES, Concept, Release
from scoring.terminology.paths import Step

register = template.Library()


@register.filter
def group_name(group: str) -> str:
    return GROUP_NAMES.get(group, group)


@register.inclusion_tag("terminologies/path_diagram.html", takes_context=True)
def path_diagram(
    context: Context,
    release: Release,
    steps: Iterable[Step | Mapping[str, Any]] | None,
    start: str = "",
    concepts: Mapping[str, Concept] | None = None,
    linked: bool = False,
) -> dict[str, Any]:
    """Draw stored steps, walked from `start`. `concepts` spares the query if it has every code on the path."""
    walk = path.read_steps(steps or [], start)
    if not walk:
        return {"is_same": steps is not None}
    if not concepts or not concepts.keys() >= set(path.codes_on(walk)):
        concepts = release.find(path.codes_on(walk))
    return {
        "layouts": path.layouts(walk, concepts),
        "description": path.in_words(walk, concepts),
        "linked": linked,
        "project": context.get("project"),
    }


@register.inclusion_tag("terminologies/picker.html", takes_context=True)
def concept_picker(
    context: Context, release: Release, name: str, label: str = "Concept", value: str | None = ""
) -> dict[str, Any]:
    """A form field whose value is a code."""
    chosen = release.find([value]).get(value) if value else None
    return {"project": context["project"], "release": release, "name": name, "label": label, "chosen": chosen}


@register.inclusion_tag("terminologies/tree.html", takes_context=True)
def concept_tree(context: Context, release: Release, at: str | None = "") -> dict[str, Any]:
    return {"project": context["project"], "release": release, "at": at or ""}
