"""What a researcher chooses to look at. Pages, endpoints and downloads all read it from the same query string."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict

from annotations.studies.models import Pool, Study
from scoring.errors import InputError
from scoring.similarity import MEASURES
from scoring.stats.consensus import Maybe, Policy, Rule
from scoring.stats.learned import LEARNED

RULES = {Rule.ALL: "every rater says yes", Rule.MAJORITY: "most raters say yes", Rule.ADJUDICATED: "agreed or ruled so"}


def title_of(measure: str) -> str:
    if measure == LEARNED:
        return "Learned model"
    return MEASURES[measure].title if measure in MEASURES else measure


@dataclass(frozen=True)
class Choice:
    policy: Policy
    pool: str = Pool.MAIN.value
    measure: str = "score"
    width: float = 0.05
    analysis: int | None = None


class ChoiceForm(forms.Form):
    maybe = forms.ChoiceField(label="Maybe counts as", choices=[(it.value, it.value) for it in Maybe])
    rule = forms.ChoiceField(label="Similar if", choices=[(rule.value, words) for rule, words in RULES.items()])
    pool = forms.ChoiceField(label="Pairs", choices=[("main", "main pool"), ("bracket", "bracket samples")])
    measure = forms.ChoiceField(label="Measure", help_text="The others are tested against it.")
    width = forms.FloatField(min_value=0.005, max_value=1, help_text="The width wanted of the AUC's interval.")
    analysis = forms.IntegerField(
        required=False, min_value=1, max_value=10**6, help_text="A frozen analysis, to which no other choice applies."
    )

    def __init__(self, study: Study, query: QueryDict) -> None:
        defaults = {"maybe": study.maybe, "rule": study.rule, "pool": Choice.pool, "measure": Choice.measure}
        given: dict[str, Any] = {name: value for name, value in query.items() if value}
        super().__init__(defaults | {"width": Choice.width} | given)
        self.study = study
        measures = [*(study.measures or [Choice.measure]), LEARNED]
        self.fields["measure"].choices = [(name, title_of(name)) for name in measures]  # type: ignore[attr-defined]
        for field in self.fields.values():
            field.widget.attrs["data-submits"] = True
        self.fields["width"].widget.attrs["step"] = 0.005

    def choice(self) -> Choice:
        if not self.is_valid():
            raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in self.errors.items()))
        chosen = dict(self.cleaned_data)
        return Choice(
            Policy(Maybe(chosen.pop("maybe")), Rule(chosen.pop("rule")), self.study.raters_per_pair), **chosen
        )

    @property
    def query(self) -> dict[str, str]:
        """The choice, for links that keep it."""
        return {name: str(value) for name, value in self.cleaned_data.items() if value is not None}
