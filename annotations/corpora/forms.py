from typing import Any

from django import forms

from annotations.corpora import finders
from annotations.corpora.models import Cooccurrence, Corpus
from annotations.corpora.reading import MAX_PASTED
from annotations.projects.models import Project
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.mentions import MentionOptions

SCOPES = [("clinical", "Its clinical concepts"), ("whole", "The whole terminology")]


class ReleaseForm(forms.Form):
    release = forms.ModelChoiceField(Release.objects.published(), empty_label=None, label="Terminology")


class MethodForm(ReleaseForm):
    scope = forms.ChoiceField(choices=SCOPES, initial="clinical", required=False, label="Look for")
    disambiguation = forms.ChoiceField(
        label="Choose between candidates by",
        initial="DS+ED",
        choices=[
            ("DS+ED", "Context, then spelling (DS+ED)"),
            ("DS", "Context: the densest subgraph (DS)"),
            ("ED", "Spelling: edit distance (ED)"),
        ],
    )
    paper = forms.BooleanField(
        required=False,
        label="Use the paper’s pipeline",
        help_text="Only its lexical variants and three rules. It is for comparison, and is less accurate.",
    )
    nested = forms.BooleanField(required=False, label="Also report mentions that lie inside longer ones")

    def options(self) -> MentionOptions:
        given = self.cleaned_data
        roots = () if given["scope"] == "whole" else finders.default_options(given["release"]).roots
        return MentionOptions(
            roots=(given["root"],) if given.get("root") else roots,
            pipeline="paper" if given["paper"] else "default",
            disambiguation=given["disambiguation"],
            nested=given["nested"],
            embeddings=given.get("embeddings", False),
        )


class FindForm(MethodForm):
    root = forms.CharField(required=False, max_length=MAX_CODE_LENGTH)
    embeddings = forms.BooleanField(
        required=False,
        label="Also match by meaning",
        help_text="Uses the embedding model for phrases that no name matches. It is much slower.",
    )
    cooccurrence = forms.ModelChoiceField(
        Cooccurrence.objects.none(), required=False, empty_label="These notes", label="Take co-occurrence from"
    )
    learned_from = forms.ModelChoiceField(
        Corpus.objects.none(), required=False, empty_label="Nothing", label="Learn phrases from"
    )

    def __init__(self, data: Any, project: Project, release: Release) -> None:
        super().__init__(data, initial={"release": release})
        choices: dict[str, Any] = self.fields
        choices["release"].widget = forms.HiddenInput()
        choices["cooccurrence"].queryset = project.cooccurrences.filter(release=release)
        choices["learned_from"].queryset = project.corpora.available().labelled()


class PasteForm(MethodForm):
    text = forms.CharField(
        label="Note",
        max_length=MAX_PASTED,
        strip=False,
        # A browser's spelling check may send the text to its maker.
        widget=forms.Textarea({"rows": 7, "spellcheck": "false", "autocomplete": "off"}),
    )


class RepeatForm(forms.Form):
    corpus = forms.ModelChoiceField(Corpus.objects.none(), required=False)
    lexical_only = forms.BooleanField(required=False)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        choices: dict[str, Any] = self.fields
        choices["corpus"].queryset = project.corpora.available()
