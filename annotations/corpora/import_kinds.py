from functools import partial

from django import forms

from annotations.corpora import notes
from annotations.corpora.models import Corpus
from annotations.imports.forms import GUESS
from annotations.imports.kinds import Kind, Loaded, register
from annotations.imports.models import Import
from annotations.projects.models import Role
from scoring.io.notes import NoteOptions, preview_notes, read_notes
from scoring.io.preview import Preview
from scoring.io.pubtator import read_pubtator_labels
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
    labels = {"note_id": "Note id", "text": "Text", "patient": "Patient", "date": "Date", "note_type": "Note type"}

    def fields(self, upload: Import) -> dict[str, forms.Field]:
        orders = [GUESS, ("dmy", "Day first"), ("mdy", "Month first")]
        return {"date_order": forms.ChoiceField(required=False, choices=orders, label="Dates such as 01/02/2024")}

    def preview(self, upload: Import) -> Preview:
        return preview_notes(upload.paths, upload.reading(NoteOptions))

    def load(self, upload: Import, progress: Progress) -> Loaded:
        self.discard(upload)
        read = read_notes(upload.paths, upload.reading(NoteOptions), progress)
        labels = read_pubtator_labels(upload.path) if read.preview().format == "pubtator" else None
        corpus = notes.store(upload.project, upload.title, read, labels, upload)
        return Loaded(read.report, partial(notes.publish, corpus))

    def discard(self, upload: Import) -> None:
        for corpus in Corpus.objects.filter(upload=upload, published=None):
            notes.remove_files(corpus)
            corpus.delete()
