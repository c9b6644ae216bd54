"""Finding a concept and its neighbours, from the concept table alone."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import Http404

from annotations.terminologies.models import Concept, Release

MAX_LEVELS = 40  # SNOMED CT has about 30


def get_concept(release: Release, code: str) -> Concept:
    if concept := release.find([code]).get(code):
        return concept
    raise Http404(f"{release} has no such code.")


def tops(release: Release) -> QuerySet[Concept]:
    """A subset of a terminology has many concepts whose parents it lacks, so real hierarchies come before those."""
    found = release.concepts.filter(is_top=True)
    if release.is_in_code_order:
        return found.order_by("code")
    return found.alias(has_children=Q(details__has_key="children")).order_by("-has_children", Lower("label"), "code")


def in_order(release: Release, codes: Sequence[str]) -> list[Concept]:
    found = release.find(codes)
    return [found[code] for code in codes]


def other_versions(release: Release, concept: Concept) -> QuerySet[Concept]:
    """The same code in the site's other releases of the same terminology."""
    title = release.title.partition(" (")[0]
    kin = Q(prefix=release.prefix) if release.prefix else Q(title=title) | Q(title__startswith=f"{title} (")
    others = Release.objects.published().filter(kin).exclude(pk=release.pk)
    found = Concept.objects.filter(release__in=others, code=concept.code)
    return found.select_related("release").order_by("release__version", "release")


def ancestry(release: Release, concept: Concept, limit: int = 1000) -> list[Concept]:
    """The concept and then its ancestors, the nearest first. It takes one query for each level."""
    found, level = {concept.code: concept}, [concept]
    for _ in range(MAX_LEVELS):
        above = dict.fromkeys(parent["code"] for child in level for parent in child.parents)
        level = in_order(release, [code for code in above if code not in found][: limit - len(found)])
        if not level:
            break
        found |= {ancestor.code: ancestor for ancestor in level}
    return list(found.values())


def route_from_top(ancestry: Sequence[Concept]) -> list[Concept]:
    """A shortest way down the tree to the first of `ancestry`."""
    reached_from: dict[str, Concept] = {}
    for concept in ancestry:
        for parent in concept.parents:
            reached_from.setdefault(parent["code"], concept)
    route = [next((concept for concept in ancestry if not concept.parents), ancestry[-1])]
    while route[-1].code in reached_from:
        route.append(reached_from[route[-1].code])
    return route
