"""Finding a corpus's mentions in two passes, each shared out among the workers.

Every step publishes a folder and is skipped if that is there. So a job may be killed at any point, and any number of
jobs may work on one run at once.
"""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl
from django.db import transaction
from django.utils import timezone

from annotations.corpora import corrections, figures, finders
from annotations.corpora.models import Cooccurrence, Corpus, CorpusDeletedError, MentionRun
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.projects.errors import ConflictError
from annotations.terminologies.models import Release
from scoring.cache import fingerprint, publishing
from scoring.errors import InputError
from scoring.mentions import Finder, MentionOptions, merge_cooccurrence
from scoring.progress import Progress, silent

CORES = os.cpu_count() or 1
PARTS_PER_JOB = 4 * CORES


@transaction.atomic
def plan(
    corpus: Corpus,
    release: Release,
    options: MentionOptions | None = None,
    cooccurrence: Cooccurrence | None = None,
    learned_from: Corpus | None = None,
) -> MentionRun:
    """The run for these inputs and the project's present corrections, which may be new, under way or finished."""
    options = options or finders.default_options(release)
    options = replace(options, roots=tuple(sorted(set(options.roots))))
    corrections.lock(corpus.project)
    for needed in filter(None, (corpus, learned_from)):
        if not corpus.project.corpora.available().filter(pk=needed.pk).exists():
            raise CorpusDeletedError(needed)
    if unknown := set(options.roots) - set(release.find(options.roots)):
        raise InputError(f"The code {min(unknown)[:40]} is not in {release}.")
    if cooccurrence and cooccurrence.release_id != release.pk:
        raise InputError(f"“{cooccurrence}” was loaded for {cooccurrence.release}. Load it again for {release}.")
    if learned_from and not learned_from.label_count:
        raise InputError(f"“{learned_from}” has no labels to learn from. Load a PubTator file that has some.")
    used = corrections.for_release(corpus.project, release, corpus)
    inputs = {"release": release, "cooccurrence": cooccurrence, "learned_from": learned_from}
    found, is_new = corpus.runs.get_or_create(
        key=fingerprint(finders.METHOD, [row and row.pk for row in (*inputs.values(), *used)], asdict(options)),
        defaults={**inputs, "options": asdict(options), "correction_count": len(used)},
    )
    if is_new:
        found.corrections.set(used)
    return found


def ensure_mentions(run: Run, corpus: Corpus, release: Release, options: MentionOptions | None = None) -> MentionRun:
    """A finished run, for a task that needs one. The task is started again from the top after each pass."""
    with transaction.atomic():
        # A job keeps the run that it began with, even if someone adds a correction between its passes.
        found = run.job.mention_runs.filter(corpus=corpus, release=release).first()
        if found is None:
            found = plan(corpus, release, options)
            found.jobs.add(run.job)
    return complete(run, found)


def complete(run: Run, found: MentionRun) -> MentionRun:
    if found.corpus.deleted:
        raise CorpusDeletedError(found.corpus)
    if found.finished:
        return found
    with _sharing(found):
        finder = _finder(found, run.progress)
        run.fan_out("Finding mentions", scan_parts, _shares(found, "scanned"))
        if not finders.counts_file(found).exists():
            run.progress("Counting the concepts that occur together")
            with publishing(finders.counts_file(found).parent) as attempt:
                counts = (_scanned(found, part, "cooccurrence") for part in range(found.corpus.part_count))
                merge_cooccurrence(counts).write_parquet(attempt / "cooccurrence.parquet")
        run.fan_out("Choosing between candidates", choose_parts, _shares(found, "found"))
        if not (found.folder / "figures").is_dir():
            with publishing(found.folder / "figures") as attempt:
                figures.write(found, finder, attempt, run.progress)
        concepts = figures.read(found, "concepts")
        MentionRun.objects.filter(pk=found.pk, finished=None).update(
            finished=timezone.now(), mention_count=concepts["mentions"].sum(), concept_count=concepts.height
        )
    shutil.rmtree(found.folder / "scanned", ignore_errors=True)
    found.refresh_from_db()
    return found


@task()
def scan_parts(run: Run, run_id: int, parts: list[int]) -> None:
    found = _load(run_id)

    def scan(part: int, folder: Path) -> None:
        for name, frame in vars(finder.scan(corpus.notes([part]).collect(), rulings)).items():
            frame.write_parquet(folder / f"{name}.parquet", compression="lz4")

    if not found.finished:
        with _sharing(found):
            corpus, finder = found.corpus, _finder(found)
            rulings = corrections.rulings(corpus, corrections.used_by(found))
            _on_every_core(run, found.folder / "scanned", parts, scan)


@task()
def choose_parts(run: Run, run_id: int, parts: list[int]) -> None:
    found = _load(run_id)

    def choose(part: int, folder: Path) -> None:
        finder.choose(_scanned(found, part, "candidates"), links).write_parquet(folder / "mentions.parquet")
        _scanned(found, part, "sentences").write_parquet(folder / "sentences.parquet")

    if not found.finished:
        with _sharing(found):
            finder = _finder(found)
            links = finders.links_for(finder, found)
            _on_every_core(run, found.folder / "found", parts, choose)


def _load(run_id: int) -> MentionRun:
    return MentionRun.objects.select_related("corpus", "release", "cooccurrence", "learned_from").get(pk=run_id)


def _finder(found: MentionRun, progress: Progress = silent) -> Finder:
    used = corrections.used_by(found)
    if len(used) < found.correction_count:
        raise ConflictError("Some of the corrections in use were deleted with their notes. Start again.")
    return finders.finder_for(found.release, found.mention_options, used, found.learned_from, progress)


def _scanned(found: MentionRun, part: int, name: str) -> pl.DataFrame:
    return pl.read_parquet(found.folder / "scanned" / str(part) / f"{name}.parquet", glob=False)


def _shares(found: MentionRun, step: str) -> list[dict[str, object]]:
    """The arguments of a child job for each share of the parts that have yet to take a step."""
    left = [part for part in range(found.corpus.part_count) if not (found.folder / step / str(part)).is_dir()]
    return [{"run_id": found.pk, "parts": left[at : at + PARTS_PER_JOB]} for at in range(0, len(left), PARTS_PER_JOB)]


def _on_every_core(run: Run, step: Path, parts: Sequence[int], build: Callable[[int, Path], None]) -> None:
    """Threads suffice, as numpy and polars release the interpreter. `build` must not use the database."""

    def take_step(part: int) -> None:
        if not (step / str(part)).is_dir():
            with publishing(step / str(part)) as attempt:
                build(part, attempt)

    pool = ThreadPoolExecutor(CORES)
    try:
        for done, _ in enumerate(pool.map(take_step, parts), 1):
            run.progress(run.job.title, done / len(parts))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _sharing(found: MentionRun) -> Iterator[None]:
    """Another job may finish the run first, and clear away the first pass's files while this one is using them."""
    with found.corpus.in_use():
        try:
            yield
        except OSError:
            if found.corpus.folder.is_file() or not MentionRun.objects.filter(pk=found.pk).exclude(finished=None):
                raise
