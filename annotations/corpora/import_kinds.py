import shutil
from functools import partial

import polars as pl
from django import forms

from annotations.corpora import notes
from annotations.corpora.models import Cooccurrence, Corpus
from annotations.imports.forms import GUESS
from annotations.imports.kinds import Kind, Loaded, register
from annotations.imports.models import Import
from annotations.projects.models import Role
from annotations.terminologies.models import Release
from scoring.cache import publishing
from scoring.errors import InputError
from scoring.io.cooccurrence import preview_cooccurrence, read_cooccurrence
from scoring.io.notes import NoteOptions, preview_notes, read_notes
from scoring.io.preview import Preview
from scoring.io.pubtator import read_pubtator_labels
from scoring.io.report import Report
from scoring.progress import Progress


@register
class NotesKind(Kind):
    name = "notes"
    title = "Load notes"
    roles = (Role.RESEARCHER,)
    help = (
        "A table with one note in each row, or a folder or zip of text files. A PubTator file keeps its labels, for "
        "measuring accuracy and for learning. Only this project’s researchers can read the notes."
    )
    back = "corpora:index"
    named = True
    keeps_rejected_cells = True
    labels = {"note_id": "Note id", "text": "Text", "patient": "Patient", "date": "Date", "note_type": "Note type"}

    def fields(self, upload: Import) -> dict[str, forms.Field]:
        orders = [GUESS, ("dmy", "Day first"), ("mdy", "Month first")]
        return {"date_order": forms.ChoiceField(required=False, choices=orders, label="Dates such as 01/02/2024")}

    def preview(self, upload: Import) -> Preview:
        return preview_notes(upload.paths, upload.reading(NoteOptions))

    def load(self, upload: Import, progress: Progress) -> Loaded:
        self.discard(upload)
        read = read_notes(upload.paths, upload.reading(NoteOptions), progress)
        is_labelled = read.preview().format == "pubtator"
        labels = pl.concat(map(read_pubtator_labels, upload.paths)) if is_labelled else None
        corpus = notes.store(upload.project, upload.title, read, labels, upload)
        return Loaded(read.report, partial(notes.publish, corpus))

    def discard(self, upload: Import) -> None:
        for corpus in Corpus.objects.filter(upload=upload, published=None):
            notes.remove_files(corpus)
            corpus.delete()


@register
class CooccurrenceKind(Kind):
    name = "cooccurrence"
    title = "Load co-occurrence counts"
    roles = (Role.RESEARCHER,)
    help = (
        "UMLS’s MRCOC, or a table with two codes and a count in each row. When a phrase could mean several concepts, "
        "these counts say which one goes with the rest of the note."
    )
    back = "corpora:index"
    named = True
    keeps_rejected_cells = True
    labels = {"code_a": "First code", "code_b": "Second code", "count": "Count"}

    def fields(self, upload: Import) -> dict[str, forms.Field]:
        releases = [(release.pk, str(release)) for release in Release.objects.published()]
        if not releases:
            raise InputError("Load the terminology that these codes are from first.")
        field = forms.TypedChoiceField(choices=releases, coerce=int, initial=releases[0][0], label="Terminology")
        return {"release": field}

    def preview(self, upload: Import) -> Preview:
        return preview_cooccurrence(upload.path, upload.reading())

    def load(self, upload: Import, progress: Progress) -> Loaded:
        self.discard(upload)
        release = Release.objects.published().filter(pk=upload.options["release"]).first()
        if release is None:
            raise InputError("The terminology that these counts were for has been deleted.")
        report = Report()
        pairs = read_cooccurrence(upload.path, release.terminology(), upload.reading(), report)
        loaded = Cooccurrence(
            project=upload.project, release=release, name=upload.title, upload=upload, pair_count=pairs.height
        )
        with publishing(loaded.file.parent) as attempt:
            pairs.write_parquet(attempt / loaded.file.name)

        def publish() -> Cooccurrence:
            loaded.save()
            return loaded

        return Loaded(report, publish)

    def discard(self, upload: Import) -> None:
        shutil.rmtree(Cooccurrence(upload=upload).file.parent, ignore_errors=True)
