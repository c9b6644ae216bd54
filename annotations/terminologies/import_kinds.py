from functools import partial

from django import forms
from django.utils import timezone

from annotations.imports.forms import GUESS
from annotations.imports.kinds import Kind, Loaded, register
from annotations.imports.models import Import
from annotations.terminologies import services, storage
from annotations.terminologies.models import Release
from scoring.io.preview import Preview
from scoring.io.terminologies import FORMATS, TerminologyOptions, preview_terminology, read_terminology
from scoring.progress import Progress
from scoring.terminology import ReleaseInfo


class WordsField(forms.CharField):
    """A list, typed with commas or spaces between its words."""

    def clean(self, value: object) -> list[str]:
        text = " ".join(map(str, value)) if isinstance(value, list) else value
        return sorted(set(super().clean(text).replace(",", " ").split()))


def _own_title(info: ReleaseInfo, upload: Import) -> str:
    """People choose a release by its title and version, so a second with the same ones also says where it is from."""
    title = info.title or upload.title
    taken = set(Release.objects.published().filter(version=info.version).values_list("title", flat=True))
    from_file = title if upload.file_name.startswith(f"{title}.") else f"{title} ({upload.file_name})"
    by_time = f"{title} (loaded {timezone.localtime():%Y-%m-%d %H:%M})"
    return next((free for free in (title, from_file) if free not in taken), by_time)


@register
class TerminologyKind(Kind):
    name = "terminology"
    title = "Load a terminology"
    roles = services.LOADERS
    help = (
        "SNOMED CT, UMLS, the ICF, the MDS, an ontology, or any table of codes. Every project on this site can use it."
    )
    help_template = "terminologies/sources.html"
    back = "terminologies:index"
    named = site_wide = keeps_rejected_cells = True
    labels = {"loinc": "LOINC code"}
    folded = ("format", "language", "sources")
    formats = FORMATS

    def fields(self, upload: Import) -> dict[str, forms.Field]:
        return {
            "format": forms.ChoiceField(
                required=False, choices=[GUESS, *((name, format.title) for name, format in FORMATS.items())]
            ),
            "language": forms.CharField(
                required=False, max_length=20, help_text="Such as en, en-GB or de. English is preferred otherwise."
            ),
            "sources": WordsField(
                required=False, max_length=2000, label="UMLS sources", help_text="Such as SNOMEDCT_US, RXNORM."
            ),
        }

    def preview(self, upload: Import) -> Preview:
        return preview_terminology(upload.paths, upload.reading(TerminologyOptions))

    def load(self, upload: Import, progress: Progress) -> Loaded:
        self.discard(upload)
        terminology, report = read_terminology(upload.paths, upload.reading(TerminologyOptions), progress)
        release = storage.store(terminology, upload.name or _own_title(terminology.info, upload), upload, progress)
        return Loaded(report, partial(storage.publish, release))

    def discard(self, upload: Import) -> None:
        for release in Release.objects.filter(upload=upload, published=None):
            storage.remove(release)

    def url(self, result: Release, project_id: int) -> str:
        return result.url(project_id)
