"""The corrections that a user can make on a preview. The page, the API and the command are checked by this one form."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotations.imports.kinds import find_kind
from annotations.imports.models import Import
from scoring.errors import InputError

GUESS = ("", "Work it out")
ENCODINGS = [GUESS, ("utf-8", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "Windows-1252")]
SEPARATORS = [GUESS, (",", "Comma"), (";", "Semicolon"), ("\t", "Tab"), ("|", "Vertical bar")]


class OptionsForm(forms.Form):
    sheet = forms.CharField(required=False, max_length=200, strip=False)
    # Any encoding that Python knows is accepted; the page offers the usual ones.
    encoding = forms.CharField(required=False, max_length=40, widget=forms.Select(choices=ENCODINGS))
    separator = forms.ChoiceField(required=False, choices=SEPARATORS, label="Column separator")

    def __init__(self, upload: Import, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        upload.check_target()  # a kind's fields may depend on it
        kind = find_kind(upload.kind)
        own = kind.fields(upload)
        self.fields.update(own)
        self.shown = [self[name] for name in own if name not in kind.folded]
        self.folded = [self[name] for name in (*kind.folded, "encoding", "separator") if name in self.fields]


def checked_options(upload: Import, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of the upload's kind: as given, or else its default."""
    blank = OptionsForm(upload)
    if unknown := sorted(set(given) - set(blank.fields)):
        raise InputError(f"There is no option “{unknown[0][:40]}”. Choose from {', '.join(blank.fields)}.")
    form = OptionsForm(upload, {field.name: field.initial for field in blank} | dict(given))
    if not form.is_valid():
        raise InputError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data
