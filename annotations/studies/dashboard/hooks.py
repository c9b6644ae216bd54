from annotations.projects.models import Membership
from annotations.studies.models import Study


def ratings_changed(study: Study) -> None:
    """Called inside the transaction that adds ratings or rulings."""


def study_closed(member: Membership, study: Study) -> None:
    """Called inside the transaction that closes a study."""


def headline(study: Study) -> str:
    return ""
