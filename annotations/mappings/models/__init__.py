from annotations.mappings.models.decisions import Action, BlindSheet, Decision, Item, State, Step, Suggestions
from annotations.mappings.models.maps import Map, MapImport, Review, Upgrade, Version, WordVectors
from annotations.mappings.models.profiles import AssessmentSet, Classification, ProfileRun

__all__ = [
    "Action",
    "AssessmentSet",
    "BlindSheet",
    "Classification",
    "Decision",
    "Item",
    "Map",
    "MapImport",
    "ProfileRun",
    "Review",
    "State",
    "Step",
    "Suggestions",
    "Upgrade",
    "Version",
    "WordVectors",
]
