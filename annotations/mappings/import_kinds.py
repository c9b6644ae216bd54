"""The files that maps take in: other tools' maps, filled-in assessments and word vectors."""

import shutil
from dataclasses import replace
from pathlib import Path

from django.db.models import QuerySet

from annotations.imports.kinds import Kind, Loaded, register
from annotations.imports.models import Import
from annotations.mappings import profiles, visibility
from annotations.mappings.models import AssessmentSet, Map, MapImport, WordVectors
from annotations.mappings.models.profiles import assessments_folder
from annotations.mappings.sheets import stored
from annotations.projects.models import Membership, Role
from scoring.cache import publishing
from scoring.errors import InputError
from scoring.io import assessments
from scoring.io.maps import read_map, spreadsheet
from scoring.io.preview import Preview
from scoring.io.report import Report
from scoring.io.tables import preview_table
from scoring.io.word2vec import read_word_vectors
from scoring.progress import Progress

_FORMAT_NAMES = {"sssom": "SSSOM", "fhir-r4": "FHIR R4 ConceptMap", "fhir-r5": "FHIR R5 ConceptMap"}


def _map_of(upload: Import) -> Map:
    assert isinstance(upload.target, Map)
    return upload.target


def _remove(folder: Path) -> None:
    """With any half-written copy that a killed worker left beside it."""
    for each in (folder, *folder.parent.glob(f".{folder.name}-*")):
        shutil.rmtree(each, ignore_errors=True)


@register
class MapFile(Kind):
    name = "map"
    title = "Import a map file"
    roles = (Role.CURATOR,)
    outcome = "Read"
    next_step = "See how it differs from the map"
    keeps_rejected_cells = True
    help = (
        "SSSOM, a FHIR ConceptMap, a Snap2SNOMED export, or a table with source and target codes. "
        "You will see how it differs from the map before anything changes."
    )

    def targets(self, member: Membership) -> QuerySet[Map]:
        return member.project.maps.filter(ranked__gt=0)

    def preview(self, upload: Import) -> Preview:
        """Only a plain table has columns to choose; the standard formats are known by their content."""
        try:
            found = read_map(upload.paths, options=upload.reading())
        except InputError as error:
            try:
                return replace(preview_table(upload.path, spreadsheet.COLUMNS, upload.reading()), problem=str(error))
            except InputError:
                raise error from None
        if found.format in _FORMAT_NAMES:
            return Preview(found.format, _FORMAT_NAMES[found.format], [upload.file_name])
        return preview_table(upload.path, spreadsheet.COLUMNS, upload.reading())

    def load(self, upload: Import, progress: Progress) -> Loaded:
        map = _map_of(upload)
        found = read_map(upload.paths, map.source.terminology(), map.target.terminology(), upload.reading())
        about = {"map": map, "title": upload.file_name, "source": map.source, "target": map.target}
        links = stored(found.links)
        return Loaded(found.report, lambda: MapImport.objects.create(links=links, **about))


@register
class Assessments(Kind):
    name = "assessments"
    title = "Load assessments"
    roles = (Role.RESEARCHER,)
    named = True
    help = (
        "A table with a row per assessment and a column per item, or with a row per answer. This is patient data: "
        "only researchers see it. Names, dates of birth and free text are left behind."
    )

    def targets(self, member: Membership) -> QuerySet[Map]:
        return member.project.maps.filter(target__prefix="ICF")

    def preview(self, upload: Import) -> Preview:
        return preview_table(upload.path, assessments.COLUMNS, upload.reading())

    def load(self, upload: Import, progress: Progress) -> Loaded:
        map = _map_of(upload)
        read = assessments.read_assessments(upload.path, map.source.terminology(), upload.reading())
        self.discard(upload)
        with publishing(assessments_folder(upload.pk)) as folder:
            read.answers.write_parquet(folder / profiles.ANSWERS)
        counts = {
            "resident_count": read.answers["resident"].n_unique(),
            "assessment_count": read.answers.n_unique(["resident", "assessment"]),
        }

        def publish() -> AssessmentSet:
            made = AssessmentSet.objects.create(map=map, title=upload.title, folder_name=str(upload.pk), **counts)
            if map.versions.exists():
                profiles.start_profiles(upload.member, made)
            return made

        return Loaded(read.report, publish)

    def discard(self, upload: Import) -> None:
        _remove(assessments_folder(upload.pk))


@register
class WordVectorFile(Kind):
    name = "word-vectors"
    title = "Load word vectors"
    roles = visibility.MAPPERS
    named = True
    back = "mappings:index"
    help = "A word2vec file, as text or binary, such as the PubMed vectors. Only the paper's method reads it."

    def preview(self, upload: Import) -> Preview:
        if not upload.path.is_file():
            raise InputError("Word vectors come as one word2vec file, not as a folder.")
        return Preview("word2vec", "Word vectors", [upload.file_name])

    def load(self, upload: Import, progress: Progress) -> Loaded:
        read_word_vectors(upload.path, (), progress)  # a damaged file fails now, and not in a map's job
        vectors = self._vectors(upload)
        self.discard(upload)
        with publishing(vectors.folder) as folder:
            shutil.copyfile(upload.path, folder / upload.path.name)

        def publish() -> WordVectors:
            vectors.save()
            return vectors

        return Loaded(Report(read=1), publish)

    def discard(self, upload: Import) -> None:
        _remove(self._vectors(upload).folder)

    @staticmethod
    def _vectors(upload: Import) -> WordVectors:
        return WordVectors(project=upload.project, title=upload.title, folder_name=str(upload.pk))
