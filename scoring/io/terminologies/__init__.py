"""Terminologies in any format that we read, as a file, a folder, a zip or gzip, or several of these together."""

import re
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from scoring.cache import checksum, derived, fingerprint
from scoring.errors import InputError
from scoring.io.preview import Preview
from scoring.io.report import Report
from scoring.io.sources import Paths, Source, as_paths, find_sources
from scoring.io.terminologies.assemble import assemble
from scoring.io.terminologies.draft import Reading, TerminologyOptions
from scoring.io.terminologies.fhir_resources import resource_types
from scoring.io.terminologies.formats import FORMATS, Format
from scoring.io.terminologies.glance import first_concepts
from scoring.io.text import opening
from scoring.io.xml import root_name
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

__all__ = ["FORMATS", "Format", "TerminologyOptions", "load_terminology", "preview_terminology", "read_terminology"]

_VERSION = 9  # raised whenever a reader gives another result for the same files
_OTHER_OWL = "is OWL in a syntax that is not read here. Save it as RDF/XML or Turtle, with Protégé or ROBOT."
_OTHER_JSON = re.compile(r'[\[{\s]+"(?:graphs|@context|@graph)"')  # OBO Graphs and JSON-LD


def read_terminology(
    paths: Paths, options: TerminologyOptions | None = None, progress: Progress = silent
) -> tuple[Terminology, Report]:
    options = options or TerminologyOptions()
    return _read(as_paths(paths), options, progress, _identity(as_paths(paths), options))


def load_terminology(
    paths: Paths,
    options: TerminologyOptions | None = None,
    progress: Progress = silent,
    warn: Callable[[Report], object] | None = None,
) -> Terminology:
    """As `read_terminology`, but each file is parsed only once. `warn` is given the report every time."""
    listed, options = as_paths(paths), options or TerminologyOptions()
    identity = _identity(listed, options)

    def build(folder: Path) -> None:
        for result in _read(listed, options, progress, identity):
            result.save(folder)

    folder = derived("terminology", [identity, [path.name for path in listed]], build)
    if warn:
        warn(Report.load(folder))
    return Terminology.load(folder)


def preview_terminology(paths: Paths, options: TerminologyOptions | None = None) -> Preview:
    """The format and the first rows, and a table's columns. Only the start of each file is read."""
    chosen, reading = _recognise(as_paths(paths), options or TerminologyOptions(), silent)
    files = [source.name for source in reading.sources]
    if chosen.tables is None:
        rows = first_concepts(chosen.glance or (lambda start: chosen.read(start).concepts), reading)
        return Preview(chosen.name, chosen.title, files, ["Code", "Label"] if rows else [], rows)
    return replace(chosen.tables(reading)[0].preview(), format=chosen.name, title=chosen.title, files=files)


def _identity(paths: list[Path], options: TerminologyOptions) -> str:
    for path in paths:
        if not path.is_file() and not path.is_dir():
            raise InputError(f"{path} is a pipe or a device. Save the terminology to a file first.")
    return fingerprint(sorted(map(checksum, paths)), asdict(options), _VERSION)


def _read(
    paths: list[Path], options: TerminologyOptions, progress: Progress, identity: str
) -> tuple[Terminology, Report]:
    chosen, reading = _recognise(paths, options, progress)
    draft = chosen.read(reading)
    if draft.concepts.is_empty():
        raise InputError(
            f"{paths[0].name} was read as {chosen.title}, but has no concepts.{reading.report.first_reason()}"
        )
    progress("Checking the hierarchy")
    terminology = assemble(draft, identity, reading.report)
    title = terminology.info.title or paths[0].name.partition(".")[0]
    return replace(terminology, info=replace(terminology.info, title=title)), reading.report


def _recognise(paths: list[Path], options: TerminologyOptions, progress: Progress) -> tuple[Format, Reading]:
    if options.format and options.format not in FORMATS:
        raise InputError(f"{options.format} is not a known format. Choose one of: {', '.join(FORMATS)}.")
    sources = find_sources(paths)
    for chosen in [FORMATS[options.format]] if options.format else FORMATS.values():
        if chosen.name == "table":
            _refuse_near_misses(sources)
        if (own := [source for source in sources if chosen.recognises(source)]) or options.format:
            break
    else:
        raise InputError(f"{paths[0].name} is in none of the terminology formats that are read: {_titles()}.")
    own = own or sources
    used = {id(source) for source in own}
    own += [
        source for source in sources if id(source) not in used and chosen.accompanies and chosen.accompanies(source)
    ]
    report = Report()
    if chosen.name not in {"rf2", "rrf"}:  # whose releases are full of other files
        used = {id(source) for source in own}
        report.warn_about(
            f"Files that are not {chosen.title}, left out", [s.name for s in sources if id(s) not in used]
        )
    return chosen, Reading(own, options, report, progress)


def _refuse_near_misses(sources: list[Source]) -> None:
    """Say what a lone file is, where reading it as a table would only say which columns it lacks."""
    source, *more = sources
    if more:
        return
    if root_name(source) == "Ontology" or opening(source).startswith(("Prefix(", "Prefix:", "Ontology(")):
        raise InputError(f"{source.name} {_OTHER_OWL}")
    if "ConceptMap" in (types := resource_types(source)):
        raise InputError(f"{source.name} is a map between terminologies. A curator imports it from a map's page.")
    if types:
        raise InputError(f"{source.name} is a FHIR resource, but no CodeSystem or Questionnaire.")
    if _OTHER_JSON.match(opening(source)):
        raise InputError(f"{source.name} is an ontology as JSON. Use its .obo, .owl or .ttl file instead.")
    if root_name(source).lower() == "html":
        raise InputError(f"{source.name} is a web page. The download may have needed a sign-in: fetch the file itself.")
    if opening(source).startswith("version https://git-lfs"):
        raise InputError(f"{source.name} is only a Git LFS pointer. Download the file that it points to.")


def _titles() -> str:
    return ", ".join(known.title for known in FORMATS.values())
