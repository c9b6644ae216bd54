from annotations.studies.models.groups import Group
from annotations.studies.models.ratings import Answer, Assignment, Rater, Rating, Ruling
from annotations.studies.models.study import Pair, Pool, Study

__all__ = ["Answer", "Assignment", "Group", "Pair", "Pool", "Rater", "Rating", "Ruling", "Study"]
