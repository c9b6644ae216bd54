from annotations.studies.models.analysis import Analysis, Fit
from annotations.studies.models.groups import Group
from annotations.studies.models.ratings import Answer, Assignment, Rater, Rating, Ruling, SeenPair
from annotations.studies.models.study import LISTED, Pair, Pool, Study

__all__ = [
    "LISTED",
    "Analysis",
    "Answer",
    "Assignment",
    "Fit",
    "Group",
    "Pair",
    "Pool",
    "Rater",
    "Rating",
    "Ruling",
    "SeenPair",
    "Study",
]
