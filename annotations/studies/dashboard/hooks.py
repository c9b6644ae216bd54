"""What the rest of the app asks of the dashboard."""

from functools import lru_cache
from uuid import UUID

from annotations.projects import audit
from annotations.projects.models import Membership
from annotations.studies import frames
from annotations.studies.dashboard import learning, results
from annotations.studies.dashboard.choices import Choice
from annotations.studies.models import Analysis, Pool, Study
from scoring.stats.accuracy import measure_accuracy
from scoring.stats.agreement import agreement_figures
from scoring.stats.estimate import to_json


def study_closed(member: Membership, study: Study) -> None:
    """Freeze a numbered analysis, inside the transaction that closes the study."""
    if not study.first_rated:
        return
    figures = results.compute(study, Choice(study.policy), learning.fit_now(study, study.policy, Pool.MAIN))
    number = study.analyses.count() + 1
    analysis = Analysis.objects.create(study=study, number=number, frozen_by=member.user, results=figures)
    audit.record(member, "froze analysis", study, number=analysis.number)


@lru_cache(maxsize=256)
def _headline(study: Study, uid: UUID, revision: int) -> str:
    rated = learning.judged_pairs(study, study.policy).in_pool(Pool.MAIN).rated()
    ranking = rated.ranking(Choice.measure)
    auc = measure_accuracy(ranking, ranking, rated.sample()).auc
    _, kappa = results.headline_kappa(to_json(agreement_figures(frames.history(study), maybe=study.policy.maybe)))
    figures = {"AUC": auc.value, "kappa": kappa["value"]}
    return ", ".join(f"{name} {value:.2f}" for name, value in figures.items() if value is not None)


def headline(study: Study) -> str:
    return _headline(study, study.uid, study.revision) if study.first_rated else ""
