"""The learned model. Workers refit it as ratings arrive, without being asked by a rating, so raters pay nothing."""

from dataclasses import astuple
from functools import lru_cache
from uuid import UUID

from annotations.jobs.models import Queue
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.jobs.services import enqueue
from annotations.studies import frames, history
from annotations.studies.dashboard.choices import Choice
from annotations.studies.models import Fit, Study
from scoring.similarity import MEASURES
from scoring.stats.consensus import Maybe, Policy, Rule
from scoring.stats.estimate import Estimate, to_json
from scoring.stats.learned import LearnedModel, learn
from scoring.stats.scores import JudgedPairs

REFIT_SHARE = 0.002
NOT_YET = LearnedModel(Estimate.undefined("A worker is fitting the model."))


def judged_pairs(study: Study, policy: Policy) -> JudgedPairs:
    distances = [name for name, measure in MEASURES.items() if not measure.higher_is_similar]
    return JudgedPairs(frames.judged(study, policy), policy, study.measures or [Choice.measure], distances)


def _key(policy: Policy, pool: str) -> str:
    return " ".join(map(str, (*astuple(policy), pool)))


def fit_now(study: Study, policy: Policy, pool: str) -> LearnedModel:
    return learn(judged_pairs(study, policy), pool=pool, seed=study.similarity_options.seed)


@task(Queue.SHORT)
def refit(run: Run, study_id: int, maybe: str, rule: str, required: int, pool: str) -> None:
    policy = Policy(Maybe(maybe), Rule(rule), required)
    study = Study.objects.filter(pk=study_id).first()
    if study is None or study.fits.filter(policy=_key(policy, pool), revision=study.revision).exists():
        return
    fitted = {"revision": study.revision, "model": to_json(fit_now(study, policy, pool))}
    with run.finishing():
        Fit.objects.update_or_create(study=study, policy=_key(policy, pool), defaults=fitted)
    history.checkpoint(study)


def _is_current(study: Study, revision: int, rated: int) -> bool:
    """A small study is refitted after every change. A large one, whose fit takes seconds, waits for a few."""
    return study.revision - revision < max(1, int(rated * REFIT_SHARE))


def _ask_for_fit(study: Study, choice: Choice) -> None:
    arguments = {"study_id": study.pk, "pool": choice.pool, **to_json(choice.policy)}
    enqueue(refit, study.project, f"Learn from the ratings of “{study}”", **arguments)


def refit_stale() -> None:
    """The workers' chore: keep each study's headline model up with its ratings, whether or not anyone is looking."""
    for study in Study.objects.exclude(first_rated=None).exclude(state=Study.State.CLOSED).select_related("project"):
        fits = study.fits.filter(policy=_key(study.policy, Choice.pool))
        if not any(_is_current(study, *fit) for fit in fits.values_list("revision", "model__auc__n")):
            _ask_for_fit(study, Choice(study.policy))


@lru_cache(maxsize=history.STUDIES_KEPT)
def _stored(uid: UUID, fit_id: int, revision: int) -> LearnedModel:
    model = Fit.objects.get(pk=fit_id).model
    return LearnedModel(Estimate(**model["auc"]), model["weights"], model["pairs"], model["probabilities"])


def latest_model(study: Study, choice: Choice) -> tuple[LearnedModel, bool]:
    """The last fit, and whether it is current. If it is not, a new one is asked for."""
    fit = study.fits.filter(policy=_key(choice.policy, choice.pool)).defer("model").first()
    model = _stored(study.uid, fit.pk, fit.revision) if fit else NOT_YET
    current = fit is not None and _is_current(study, fit.revision, model.auc.n)
    if not current:
        _ask_for_fit(study, choice)
    return model, current
