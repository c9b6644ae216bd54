"""How each map stands, for the home page and the project's page."""

from collections.abc import Mapping, Sequence

from annotations.mappings import visibility
from annotations.mappings.models import Map, State
from annotations.projects.models import Membership
from annotations.projects.pages.summary import Summary


def _headline(counts: Mapping[str, int]) -> str:
    said = {
        State.MAPPED: "mapped",
        State.NO_MAP: "with no target",
        State.PROPOSED: "awaiting review",
        State.DISPUTED: "to reconcile",
    }
    return ", ".join(f"{counts[state]:,} {words}" for state, words in said.items() if counts[state])


def _summary(member: Membership, map: Map, counts: Mapping[str, int]) -> Summary:
    url = map.get_absolute_url()
    if not map.is_ready:
        state = "Making suggestions" if map.job and map.job.is_open else "Stopped"
        return Summary("Map", map.title, url, state, 0, 0, "items decided")
    finished = counts["settled"] == counts["total"] and not counts["recheck"]
    return Summary(
        "Map",
        map.title,
        map.url("dashboard"),
        "To check after an upgrade" if counts["recheck"] else "Complete" if finished else "In progress",
        counts["settled"],
        counts["total"],
        "items decided",
        _headline(counts),
        "Curate" if member.is_curator else "",
        map.url("workbench"),
    )


def summarise(members: Sequence[Membership], maps: Sequence[Map]) -> list[Summary]:
    """`members` are one person's memberships of these maps' projects."""
    member_of = {member.project_id: member for member in members}
    counts = visibility.counts_by_map(members[0], maps) if maps else {}
    return [_summary(member_of[map.project_id], map, counts[map.pk]) for map in maps]


def by_project(members: Sequence[Membership]) -> dict[int, list[Summary]]:
    """The maps of each of one person's projects, by its id."""
    maps = list(visibility.maps(*(member for member in members if member.has(*visibility.MAPPERS))))
    found: dict[int, list[Summary]] = {member.project_id: [] for member in members}
    for map, summary in zip(maps, summarise(members, maps), strict=True):
        found[map.project_id].append(summary)
    return found
