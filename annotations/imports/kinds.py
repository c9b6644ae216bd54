"""The kinds of file that can be imported. An app adds its own in a module named `import_kinds`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django import forms
from django.db.models import Model, QuerySet
from django.utils.module_loading import autodiscover_modules

from annotations.imports.models import Import
from annotations.jobs.models import Job
from annotations.projects.models import Membership, Role
from scoring.errors import InputError
from scoring.io.preview import Preview
from scoring.io.report import Report
from scoring.progress import Progress


@dataclass(frozen=True)
class Loaded:
    """Files that have been read, but that nobody sees yet. `publish` runs in the job's last transaction."""

    report: Report
    publish: Callable[[], Model]


class Kind(ABC):
    name: str
    title: str
    roles: Sequence[Role]
    help: str = ""
    help_template: str = ""
    back: str = "site:project"  # the route that the import's pages lead back to, unless it has a target
    named: bool = False  # whether the user names the result
    site_wide: bool = False  # whether every project sees the result
    keeps_rejected_cells: bool = False  # for the download, until the result is deleted; never on a page
    outcome: str = "Imported"  # what the report says became of the file
    next_step: str = ""  # the report's button, if not "Open" and the result's name
    labels: Mapping[str, str] = {}  # the user's words for a reader's columns
    folded: Sequence[str] = ()  # the `fields` that few people need

    def targets(self, member: Membership) -> QuerySet[Any] | None:
        """What such a file may be loaded into, such as the project's studies."""
        return None

    def fields(self, upload: Import) -> dict[str, forms.Field]:
        """Further choices, which become `upload.options`. Their values must fit in JSON."""
        return {}

    @abstractmethod
    def preview(self, upload: Import) -> Preview: ...

    @abstractmethod
    def load(self, upload: Import, progress: Progress) -> Loaded:
        """Do the long work. It may be started again from the top at any point."""

    def discard(self, upload: Import) -> None:  # noqa: B027  Most kinds write nothing before they publish.
        """Remove what a failed or cancelled `load` left behind."""

    def following_job(self, upload: Import) -> Job | None:
        """The job that a finished import has handed the rest of its work to, if any."""
        return None

    def url(self, result: Any, project_id: int) -> str:
        return str(result.get_absolute_url())


KindClass = TypeVar("KindClass", bound=type[Kind])
_registered: dict[str, Kind] = {}


def register(kind: KindClass) -> KindClass:
    _registered[kind.name] = kind()
    return kind


@cache
def kinds() -> Mapping[str, Kind]:
    autodiscover_modules("import_kinds")
    return _registered


def kinds_for(member: Membership) -> dict[str, Kind]:
    return {name: kind for name, kind in kinds().items() if member.has(*kind.roles)}


def find_kind(name: str) -> Kind:
    if name not in kinds():
        raise InputError(f"That is not a kind of import. Choose from {', '.join(sorted(kinds()))}.")
    return kinds()[name]
