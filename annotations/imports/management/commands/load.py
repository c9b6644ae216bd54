from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from time import sleep
from typing import Any

from django.core.management.base import BaseCommand

from annotations.imports import services
from annotations.imports.kinds import Kind, find_kind, kinds
from annotations.imports.models import Import
from annotations.jobs.models import Job
from annotations.projects.models import Membership, Project
from scoring.errors import InputError

POLL_SECONDS = 0.2
REJECTIONS_SHOWN = 10


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as NAME=VALUE")
    return name, value


def _find_project(name: str) -> Project:
    found = Project.objects.filter(pk=name) if name.isdecimal() else Project.objects.filter(name__iexact=name)
    if len(found) != 1:
        listed = "; ".join(f"{project.pk}, {project}" for project in Project.objects.all()) or "none yet"
        raise InputError(f"“{name}” is not the name or number of one project. The projects are: {listed}.")
    return found[0]


def _find_member(project: Project, kind: Kind, username: str | None) -> Membership:
    able = project.memberships.holding(*kind.roles)
    found = able.filter(user__username__iexact=username) if username else able
    if len(found) != 1:
        names = ", ".join(member.user.username for member in able) or "nobody yet"
        raise InputError(f"Say who loads it with --user. In {project}, that can be: {names}.")
    return found[0]


class Command(BaseCommand):
    help = "Import files that are already on the server. A worker reads them where they are, and leaves them there."
    requires_system_checks = []  # the server has run them

    def add_arguments(self, parser: ArgumentParser) -> None:
        pairs: dict[str, Any] = {"action": "append", "type": _pair, "default": []}
        parser.add_argument("kind", choices=sorted(kinds()))
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, folder, zip or gzip")
        parser.add_argument("--project", required=True, help="the project's name or number")
        parser.add_argument("--user", help="who is recorded as loading it, if several members may")
        parser.add_argument("--name", default="", help="what to call the result")
        parser.add_argument("--target", type=int, help="the number of the study, map or corpus to load it into")
        parser.add_argument("--column", metavar="OURS=THEIRS", help="read a column from this header", **pairs)
        parser.add_argument("--option", metavar="NAME=VALUE", help="such as sheet=Codes or language=de", **pairs)
        parser.add_argument("--again", action="store_true", help="load it even if it was loaded before")
        parser.add_argument("--wait", action="store_true", help="wait for the worker, and print the report")

    def handle(self, *args: Any, **options: Any) -> None:
        member = _find_member(_find_project(options["project"]), find_kind(options["kind"]), options["user"])
        newest = Import.objects.values_list("pk", flat=True).first() or 0
        upload = services.import_paths(
            member,
            options["kind"],
            options["paths"],
            title=options["name"],
            target=options["target"],
            options={**dict(options["option"]), "columns": dict(options["column"])},
            again=options["again"],
            in_place=True,
        )
        outcome = "Queued" if upload.pk > newest else "Not queued, because the same content was imported before"
        self.stdout.write(f"{outcome}: {upload.get_absolute_url()}")
        if options["wait"]:
            assert upload.job
            self._wait(upload.job)
            upload = Import.objects.get(pk=upload.pk)
            if following := find_kind(upload.kind).following_job(upload):
                self._wait(following)
            self._report(upload)

    def _wait(self, job: Job) -> None:
        said = ""
        while job.is_open:
            stage = (
                "No worker is running. Start `simweb serve`, or `simweb worker long`."
                if job.lacks_worker
                else job.stage
            )
            if stage and stage != said:
                self.stderr.write(said := stage, style_func=str)
            sleep(POLL_SECONDS)
            job.refresh_from_db()
        if not job.is_done:
            raise InputError(job.error or "The import was cancelled.")

    def _report(self, upload: Import) -> None:
        report = upload.report
        assert report
        lines = [
            f"{find_kind(upload.kind).outcome}: {upload.result}",
            "Rows read: {read:,}; kept: {kept:,}; rejected: {rejected:,}.".format(**report),
            *(f"Left out: {count:,} {reason}." for reason, count in report["skipped"].items()),
            *(f"Warning: {warning}" for warning in report["warnings"]),
        ]
        for file, row, reason in services.rejected_rows(upload).head(REJECTIONS_SHOWN).rows():
            lines.append(f"Rejected row {row} of {file}: {reason}")
        self.stdout.write("\n".join(lines))
