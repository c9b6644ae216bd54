from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    """How a study or a map stands, for one member, on the home page and the project's page."""

    kind: str  # "Study" or "Map"
    title: str
    url: str
    state: str
    done: int
    total: int
    counted: str  # such as "pairs rated"
    headline: str = ""  # the main figure, if this member may see it
    action: str = ""  # what they can do next, such as "Rate pairs"
    action_url: str = ""
