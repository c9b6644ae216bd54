"""How each map stands, for the home page and the project's page."""

from annotations.mappings import visibility
from annotations.mappings.models import Map, State
from annotations.projects.models import Membership
from annotations.projects.pages.summary import Summary

MAX_MAPS = 10


def summary(member: Membership, map: Map) -> Summary:
    url = map.get_absolute_url()
    if not map.is_ready:
        state = "Making suggestions" if map.job and map.job.is_open else "Stopped"
        return Summary("Map", map.title, url, state, 0, 0, "items decided")
    counts = visibility.counts(member, map)
    finished = counts["settled"] == counts["total"] and not counts["recheck"]
    return Summary(
        "Map",
        map.title,
        map.url("dashboard"),
        "To check after an upgrade" if counts["recheck"] else "Complete" if finished else "In progress",
        counts["settled"],
        counts["total"],
        "items decided",
        f"{counts[State.MAPPED]:,} mapped, {counts[State.NO_MAP]:,} with no target" if counts["settled"] else "",
        "Curate" if member.is_curator else "",
        map.url("workbench"),
    )


def summaries(member: Membership) -> list[Summary]:
    if not member.has(*visibility.MAPPERS):
        return []
    return [summary(member, map) for map in visibility.maps(member)[:MAX_MAPS]]
