"""The candidate table, each pair's explanation, and the exports."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.studies import blinding, candidates, exports, frames
from annotations.studies.access import study_page
from annotations.studies.api.serializers import PairFilterSerializer
from annotations.studies.models import Pool, Study
from annotations.studies.services import adjudication
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.similarity import MEASURES

USUAL_COLUMNS = ("score", "note", "ontological", "definitional")


@study_page(Role.RESEARCHER)
def table(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    filters = PairFilterSerializer(data={name: value for name, value in request.GET.items() if value})
    if not filters.is_valid():
        raise InputError(f"That is not a filter on {' or '.join(filters.errors)}. Go back and choose another.")
    found = candidates.table(request, study, **filters.validated_data)
    wanted = {*USUAL_COLUMNS, found.sort.removeprefix("-"), request.GET.get("measure")}
    measures = [MEASURES[name] for name in study.measures if name in MEASURES]
    columns = [measure for measure in measures if measure.name in wanted]
    context = {
        "study": study,
        "listing": found,
        "measures": measures,
        "columns": columns,
        "rows": [(row, [row[measure.name] for measure in columns]) for row in found.page],
        "outcomes": [(name, title) for name, (title, _) in candidates.OUTCOMES.items()],
        "pools": Pool.choices,
    }
    return render(request, "studies/pairs.html", context)


@study_page(Role.RESEARCHER)
def detail(request: HttpRequest, member: Membership, study: Study, pair_id: int) -> HttpResponse:
    pair = get_object_or_404(study.pairs, pk=pair_id)
    concepts = study.release.find([pair.code_a, pair.code_b, *(step["end"] for step in pair.path or ())])
    context = {
        "study": study,
        "pair": pair,
        "row": adjudication.with_answers(study, frames.judged(study).filter(pair=pair.pk).to_dicts())[0],
        "explained": candidates.explain(study, pair),
        "usual": USUAL_COLUMNS,
        "a": concepts[pair.code_a],
        "b": concepts[pair.code_b],
        "concepts": concepts,
    }
    return render(request, "studies/pair.html", context)


@requires(Role.RESEARCHER)
def explain(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    """A part of the page that compares two concepts of a terminology."""
    release = get_object_or_404(Release.objects.published(), pk=release_id)
    code_a, code_b = (request.GET.get(side, "").replace("\0", "") for side in "ab")
    try:
        explained = candidates.compare(member, release, code_a, code_b)
    except blinding.BlindedError as refusal:
        return render(request, "studies/explain.html", {"refusal": str(refusal)})
    concepts = release.find([code_a, code_b])
    return render(
        request, "studies/explain.html", {"explained": explained, "a": concepts[code_a], "b": concepts[code_b]}
    )


@study_page(Role.RESEARCHER)
def downloads(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    has_groups = frames.judged(study)["similar"].any() or study.groups.filter(merged=True).exists()
    context = {"study": study, "exports": exports.available(study), "has_groups": has_groups}
    return render(request, "studies/exports.html", context)
