import re
from typing import Any

from django import forms

from annotations.projects.models import Membership
from annotations.studies.models import Study
from annotations.studies.models.ratings import MAX_COMMENT, VERDICTS
from annotations.studies.models.study import QUESTION
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.mentions.layout import SECTION_NAMES
from scoring.similarity import DEFAULT_WEIGHTS, SimilarityOptions
from scoring.terminology import EdgeKind

DEFAULTS = SimilarityOptions()
KINDS = {
    EdgeKind.IS_A: "Is a",
    EdgeKind.HISTORICAL: "Historical association",
    EdgeKind.ADDITIONAL: "Additional (part of)",
    EdgeKind.ATTRIBUTE: "Defining attribute",
    EdgeKind.QUALIFIER: "Qualifier",
    EdgeKind.MANDATORY_QUALIFIER: "Mandatory qualifier",
}


class ListField(forms.CharField):
    """Names, typed with commas or semicolons between them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=4000, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in re.split("[,;]", super().clean(value)) if name.strip()]


def _share(label: str, initial: float | None, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(
        label=label, initial=initial, required=initial is not None, min_value=0, max_value=1, help_text=help_text
    )


class SettingsForm(forms.ModelForm[Study]):
    class Meta:
        model = Study
        fields = ["name", *Study.PROTOCOL, "raters_per_pair", "overlap", "show_path"]
        widgets = {
            "question": forms.Textarea({"rows": 2, "placeholder": QUESTION.format(population="…")}),
            "guidelines": forms.Textarea({"rows": 4}),
        }

    def __init__(self, *args: Any, frozen: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in Study.PROTOCOL:
            self.fields[name].disabled = frozen


class StartForm(SettingsForm):
    source = forms.ChoiceField(
        label="Pairs", choices=Study.Source, initial=Study.Source.NOTES, widget=forms.RadioSelect
    )

    class Meta(SettingsForm.Meta):
        fields = [*SettingsForm.Meta.fields, "corpus", "release", "snomed"]
        labels = {"snomed": "SNOMED CT release for a UMLS study"}
        help_texts = {"snomed": "Paths are then averaged over the concepts' SNOMED codes, as in the paper."}

    def __init__(self, member: Membership, *args: Any, original: Study | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        releases, corpora = Release.objects.published(), member.project.corpora.available()
        fields["release"].queryset, fields["release"].empty_label = releases, None
        fields["corpus"].queryset, fields["corpus"].empty_label = corpora, "No notes"
        fields["snomed"].queryset, fields["snomed"].empty_label = releases.filter(format="rf2"), "None"
        if not releases.filter(format="rrf").exists():
            del fields["snomed"]
        if original and original.pair_count:
            fields["source"].choices = [*Study.Source.choices, ("same", f"The same pairs as “{original}”")]
        if not original:
            # A form or a classification is loaded to be mapped, and is seldom what a study wants.
            likely = sorted(releases, key=lambda it: (it.is_in_code_order, it.project_id != member.project_id, -it.pk))
            self.initial.setdefault("corpus", corpora.first())
            self.initial.setdefault("release", likely[0].pk if likely else None)


class OptionsForm(forms.Form):
    """`SimilarityOptions`, in a researcher's words."""

    groups = ListField(
        label="Semantic groups",
        help_text="UMLS groups such as DISO, PROC or CHEM, or “all”. If empty: disorders and findings, or phenotypes.",
    )
    tags = ListField(label="Semantic tags", help_text="SNOMED CT tags, such as “disorder, finding”.")
    root = forms.CharField(required=False, max_length=MAX_CODE_LENGTH)
    sections_left_out = forms.MultipleChoiceField(
        choices=[(name, name.capitalize()) for name in SECTION_NAMES.sort() if name],
        initial=DEFAULTS.sections_left_out,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    note_types = ListField(help_text="If empty, the types that are rich enough in mentions.")
    min_type_mentions = forms.IntegerField(
        label="A note type needs more mentions than",
        required=False,
        min_value=0,
        max_value=10**12,
        help_text="If empty, this scales with the notes. 0 keeps every type.",
    )
    min_mentions = forms.IntegerField(
        label="Fewest mentions of a concept", initial=DEFAULTS.min_mentions, max_value=10**9
    )

    method = forms.ChoiceField(
        choices=[("ours", "Notes, hierarchy and meaning together"), ("paper", "The paper's: note context first")]
    )
    top = forms.IntegerField(label="Pairs to rate", initial=DEFAULTS.top, help_text="The best-scoring ones.")
    bracket_sample = forms.IntegerField(
        label="Sample from each lower bracket",
        initial=DEFAULTS.bracket_sample,
        help_text="Random pairs from each of three brackets below the best, to estimate what was missed. Try 100.",
    )
    note_threshold = _share("Cut-off on note context", None, "For the paper's method only, where it was 0.75.")
    lexical = forms.BooleanField(label="Do without the language model", required=False)
    seed = forms.IntegerField(initial=DEFAULTS.seed, max_value=2**32, help_text="For the samples and the pairs' order.")
    step_penalty = _share("Penalty per further step", DEFAULTS.step_penalty)

    def __init__(self, *args: Any, like: SimilarityOptions | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for kind, label in KINDS.items():
            self.fields[kind] = _share(label, DEFAULT_WEIGHTS[kind])
        self.weights = [self[name] for name in (*KINDS, "step_penalty")]
        if like:
            groups = ["all"] if like.groups == () else like.groups
            self.initial = {**like.to_json(), **like.weights, "groups": groups, "root": next(iter(like.roots), "")}

    @property
    def options(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        root, groups = given.pop("root"), given["groups"]
        weights = {kind.value: given.pop(kind) for kind in KINDS}
        groups = [] if "all" in map(str.lower, groups) else groups or None
        return given | {"roots": [root] if root else [], "groups": groups, "weights": weights}


class RulingForm(forms.Form):
    answer = forms.ChoiceField(choices=VERDICTS, required=False)
    comment = forms.CharField(required=False, max_length=MAX_COMMENT, label="Your reason (optional)")


class GroupForm(forms.Form):
    name = forms.CharField(max_length=200, help_text="It heads this group's column in the counts.")
    codes = forms.MultipleChoiceField(label="Concepts", required=False, widget=forms.CheckboxSelectMultiple)
    add = forms.CharField(required=False, max_length=MAX_CODE_LENGTH)
    merged = forms.BooleanField(
        label="Merge these concepts", required=False, help_text="Untick it to keep them out of every group."
    )

    def __init__(self, concepts: list[dict[str, str]], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["codes"]
        field.choices = [(concept["code"], f"{concept['label']} ({concept['code']})") for concept in concepts]
