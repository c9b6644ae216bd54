from annotations.studies.models.analysis import Analysis, Fit
from annotations.studies.models.groups import Group
from annotations.studies.models.ratings import Answer, Assignment, Rater, Rating, Ruling
from annotations.studies.models.study import Pair, Pool, Study

__all__ = ["Analysis", "Answer", "Assignment", "Fit", "Group", "Pair", "Pool", "Rater", "Rating", "Ruling", "Study"]
