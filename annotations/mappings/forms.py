from collections.abc import Mapping
from typing import Any

from django import forms

from annotations.mappings import maps, visibility
from annotations.mappings.models import Map, Review, WordVectors
from annotations.projects.models import Membership, User
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.mapping.answers import QUALIFIERS, Finding, Rule, Scale
from scoring.mapping.options import MAX_TOP, MapOptions
from scoring.mapping.suggestions import RANKERS
from scoring.mapping.upgrade import Side

SPARE_RANGES = 3


def _residuals() -> forms.BooleanField:
    return forms.BooleanField(
        required=False,
        label="Allow “other specified” and “unspecified” categories",
        help_text="The older ICF linking rules forbid them, and the refined ones allow them.",
    )


class StartForm(forms.Form):
    source = forms.ModelChoiceField(Release.objects.published(), help_text="Its concepts are the items to decide.")
    target = forms.ModelChoiceField(Release.objects.published(), help_text="Where each item's targets come from.")
    title = forms.CharField(required=False, max_length=200, label="Name", help_text="By default, the two titles.")
    include = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple, label="Also cover")
    root = forms.CharField(required=False, max_length=MAX_CODE_LENGTH)
    review = forms.ChoiceField(choices=Review.choices, initial=Review.NONE, widget=forms.RadioSelect)
    method = forms.ChoiceField(
        choices=[(key, f"{ranker.title}. {ranker.description}") for key, ranker in RANKERS.items()],
        initial=MapOptions.method,
        widget=forms.RadioSelect,
    )
    top = forms.IntegerField(min_value=1, max_value=MAX_TOP, initial=MapOptions.top, label="Suggestions per item")
    lexical = forms.BooleanField(required=False, label="Compare words only, without the embedding model")
    residuals = _residuals()
    learn_from = forms.ModelMultipleChoiceField(
        Map.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Learn from other maps",
        help_text="They must join the same two terminologies, in any release.",
    )
    word_vectors = forms.ModelChoiceField(
        WordVectors.objects.none(), required=False, empty_label="None: the embedding model embeds single words"
    )
    mmr_lambda = forms.FloatField(
        min_value=0,
        max_value=1,
        step_size=0.01,
        initial=MapOptions.mmr_lambda,
        label="Relevance against diversity (λ)",
        help_text="At 1, the best scores win however alike their concepts are.",
    )

    def __init__(self, member: Membership, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        fields: Mapping[str, Any] = self.fields
        fields["learn_from"].queryset = visibility.maps(member)
        fields["word_vectors"].queryset = member.project.word_vectors.all()
        try:
            self.release: Release | None = fields["source"].to_python(self["source"].value())
        except forms.ValidationError:
            self.release = None
        self.groups = maps.item_groups(self.release) if self.release else []
        optional = (group for group in self.groups if not group.default)
        fields["include"].choices = [(group.key, f"{group.label} ({len(group.codes):,})") for group in optional]

    def arguments(self) -> dict[str, Any]:
        asked = dict(self.cleaned_data)
        root = asked.pop("root")
        del asked["lexical" if asked["method"] == "paper" else "word_vectors"]  # the page hides it
        return asked | {"roots": [root] if root else []}


class SettingsForm(forms.ModelForm[Map]):
    license = forms.URLField(
        required=False, max_length=200, assume_scheme="https", label="Licence", help_text="Its address, for exports."
    )
    residuals = _residuals()

    class Meta:
        model = Map
        fields = ["title", "description", "license", "review"]
        labels = {"title": "Name"}
        widgets = {"description": forms.Textarea({"rows": 3}), "review": forms.RadioSelect}


class AssignForm(forms.Form):
    section = forms.CharField(required=False, max_length=200, strip=False)
    curator = forms.ModelChoiceField(User.objects.all(), required=False)


class UpgradeForm(forms.Form):
    side = forms.ChoiceField(widget=forms.RadioSelect, initial=Side.SOURCE, label="Replace")
    release = forms.ModelChoiceField(Release.objects.none(), label="With the release")

    def __init__(self, map: Map, data: Any) -> None:
        super().__init__(data)
        fields: Mapping[str, Any] = self.fields
        fields["side"].choices = [(side, f"The {side}, {getattr(map, side)}") for side in Side]
        others = Release.objects.published().exclude(pk__in=[map.source_id, map.target_id]).order_by("-pk")
        fields["release"].queryset = others
        likely = (
            {"side": side, "release": release.pk}
            for release in others
            for side in Side
            if maps.same_terminology(release, getattr(map, side))
        )
        self.initial = next(likely, {})


class PublishForm(forms.Form):
    note = forms.CharField(required=False, max_length=500, label="What is new in this version")


class ApplyFileForm(forms.Form):
    revision = forms.IntegerField(min_value=0, widget=forms.HiddenInput)
    overwrite = forms.BooleanField(required=False)


MEANINGS = {
    "no_problem": ("No problem", Finding.NO_PROBLEM, None),
    "problem": ("Problem", Finding.PROBLEM, None),
    **{f"problem-{grade}": (f"{word} ({grade})", Finding.PROBLEM, grade) for grade, word in QUALIFIERS.items()},
    "unknown": ("Unknown", Finding.UNKNOWN, None),
}
_KEYS = {(finding, grade): key for key, (_, finding, grade) in MEANINGS.items()}


class AnswersForm(forms.Form):
    """A meaning for each listed answer and, for a number, for ranges of it. Nothing is preselected."""

    version = forms.IntegerField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, scale: Scale, rules: list[Rule], version: int, data: Any, blank: str) -> None:
        super().__init__(data, initial={"version": version})
        self.scale = scale
        choices = self.meanings = [("", blank), *((key, label) for key, (label, _, _) in MEANINGS.items())]
        listed = {answer.code for answer in scale.answers}
        ranges = [rule for rule in rules if rule.up_to or rule.answer not in listed]
        known = {rule.answer: _KEYS[rule.finding, rule.qualifier] for rule in rules if rule not in ranges}
        for number, answer in enumerate(scale.answers):
            if not answer.always_unknown:
                self.fields[f"answer-{number}"] = forms.ChoiceField(
                    choices=choices, required=False, initial=known.get(answer.code, ""), widget=forms.RadioSelect
                )
        self.range_count = len(ranges) + SPARE_RANGES if scale.bounds else 0
        for number in range(self.range_count):
            self.fields[f"from-{number}"] = forms.CharField(required=False, max_length=20, label="From")
            self.fields[f"to-{number}"] = forms.CharField(required=False, max_length=20, label="To")
            self.fields[f"range-{number}"] = forms.ChoiceField(choices=choices, required=False, label="Meaning")
        for number, rule in enumerate(ranges):
            meaning = _KEYS[rule.finding, rule.qualifier]
            self.initial |= {f"from-{number}": rule.answer, f"to-{number}": rule.up_to, f"range-{number}": meaning}  # type: ignore[operator]

    def answer_rows(self) -> list[tuple[Any, forms.BoundField | None]]:
        named = ((answer, f"answer-{number}") for number, answer in enumerate(self.scale.answers))
        return [(answer, self[name] if name in self.fields else None) for answer, name in named]

    def range_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}-{number}"] for part in ("from", "to", "range")] for number in range(self.range_count)]

    def clean(self) -> None:
        for low, high, meaning in self.range_rows():
            if any(field.data for field in (low, high, meaning)) and not (low.data and meaning.data):
                raise forms.ValidationError("Give each range its first number and its meaning, or leave it empty.")

    def rules(self) -> list[Rule]:
        said = [(answer.code, "", field) for answer, field in self.answer_rows() if field is not None]
        said += [
            (self.cleaned_data[low.name], self.cleaned_data[high.name], field) for low, high, field in self.range_rows()
        ]
        return [Rule(answer, *MEANINGS[field.data][1:], up_to=up_to) for answer, up_to, field in said if field.data]
