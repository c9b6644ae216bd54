"""What a new project still needs, of the things that one member can do."""

from dataclasses import dataclass

from django.urls import reverse

from annotations.projects.models import Membership, Role
from annotations.terminologies.models import Release


@dataclass(frozen=True)
class Step:
    title: str
    help: str
    url: str
    done: bool


def first_steps(member: Membership) -> list[Step]:
    """Once a project has a study or a map, only its team can still be missing."""
    project, steps = member.project, []

    def add(title: str, help: str, route: str, *arguments: str, done: bool = False) -> None:
        steps.append(Step(title, help, reverse(route, args=[project.pk, *arguments]), done))

    if member.has(Role.RESEARCHER, Role.CURATOR) and not (project.studies.exists() or project.maps.exists()):
        loaded = Release.objects.published().exists()
        add(
            "Load a terminology",
            "SNOMED CT, HPO, the ICF, or any table of codes.",
            "imports:new",
            "terminology",
            done=loaded,
        )
        if member.is_researcher:
            loaded = project.corpora.available().exists()
            add(
                "Load notes", "A study finds its pairs in your own clinical notes.", "imports:new", "notes", done=loaded
            )
            add("Start a study", "Physicians rate which concepts can be used interchangeably.", "studies:start")
        add("Start a map", "Link the codes of one terminology to another's. This needs no notes.", "mappings:start")
    if member.is_owner:
        joined = project.memberships.count() > 1
        add(
            "Invite your team",
            "Each person joins by a link, with the roles that you choose.",
            "projects:members",
            done=joined,
        )
    return steps
