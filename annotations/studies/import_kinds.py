"""Lists of pairs, and ratings made elsewhere."""

from dataclasses import replace
from functools import partial

import polars as pl
from django.db.models import QuerySet

from annotations.imports.kinds import Kind, Loaded, register
from annotations.imports.models import Import
from annotations.jobs.models import Job
from annotations.projects.models import Membership, Role
from annotations.studies import blinding
from annotations.studies.models import LISTED, Pool, Study
from annotations.studies.services import recording, runs
from scoring.errors import InputError
from scoring.io.export import unguarded
from scoring.io.pairs import PAIR_COLUMNS, as_in_release, read_pairs
from scoring.io.preview import Preview
from scoring.io.ratings import PAIR_RATING_COLUMNS, rater_columns, read_pair_ratings
from scoring.io.report import Report
from scoring.io.tables import preview_table
from scoring.progress import Progress

SAME_CONCEPT = pl.col("code_a") == pl.col("code_b")
WIDE_FIELDS = ("code_a", "code_b", "pool", "bracket", "ruling")


def _study(upload: Import) -> Study:
    assert isinstance(upload.target, Study)
    recording.require_unclosed(upload.target)
    return upload.target


class IntoStudy(Kind):
    roles = (Role.RESEARCHER,)
    back = "studies:index"
    # The study's own run does the rest, and may yet fail or be cancelled.
    outcome = "Checked and handed to the study"
    next_step = "Follow it there"
    labels = {
        "code_a": "First code",
        "code_b": "Second code",
        "rated_at": "Time of rating",
        "flagged": "Flagged code",
        "seconds": "Seconds on screen",
        "swapped": "Sides swapped",
    }

    def targets(self, member: Membership) -> QuerySet[Study]:
        return member.project.studies.all()

    def following_job(self, upload: Import) -> Job | None:
        return _study(upload).job


@register
class Pairs(IntoStudy):
    name = "pairs"
    title = "Load a list of pairs"
    help = "A table with two columns of codes, such as code_a and code_b. Each pair is scored and offered for rating."

    def preview(self, upload: Import) -> Preview:
        runs.require_idle(_study(upload))
        return preview_table(upload.path, PAIR_COLUMNS, upload.reading())

    def load(self, upload: Import, progress: Progress) -> Loaded:
        study, report = _study(upload), Report()
        listed = read_pairs(upload.path, study.release.terminology(), upload.reading(), report)
        listed = report.skip(listed, SAME_CONCEPT, "a concept with itself")
        distinct = runs.distinct_pairs(listed)
        report.count_skipped(listed.height - distinct.height, "repeated pairs")
        return Loaded(report, partial(runs.deliver, upload.member, study, distinct))


@register
class Ratings(IntoStudy):
    name = "ratings"
    title = "Load ratings made elsewhere"
    help = (
        "A table with code_a and code_b, and either rater and answer, or a column for each rater (rater_1, rater_2…). "
        "Answers are yes, maybe or no. Pairs that the study lacks are added and scored."
    )

    def preview(self, upload: Import) -> Preview:
        runs.require_idle(_study(upload))
        if _study(upload).pair_count:  # the preview shows other people's answers
            blinding.require_sight(upload.member, _study(upload))
        found = preview_table(upload.path, PAIR_RATING_COLUMNS, upload.reading())
        columns = rater_columns(found.header)
        if len(columns) > 1 and not {"rater", "answer"} & found.mapping.keys():
            # A wide table lacks nothing, so it is not asked for a rater and an answer.
            fields = [name for name in found.fields if name in found.mapping or name in WIDE_FIELDS]
            return replace(
                found, title=f"{found.title}, with a column for each of {len(columns)} raters", fields=fields
            )
        return replace(found, fields=[name for name in found.fields if name != "item"])

    def load(self, upload: Import, progress: Progress) -> Loaded:
        study, read = _study(upload), read_pair_ratings(upload.path, upload.reading())
        terminology = study.release.terminology()
        pairs = read.pairs.with_columns(as_in_release(read.pairs[name], terminology) for name in ("code_a", "code_b"))
        problems = {
            f"has a code that is not in {study.release}": pl.col("code_a").is_null() | pl.col("code_b").is_null(),
            "is a concept with itself": SAME_CONCEPT,
            f"is in a pool other than {', '.join(Pool.values)}": ~pl.col("pool").is_in(Pool.values),
        }
        for problem, where in problems.items():
            if bad := read.pairs.filter(pairs.select(where).to_series()).head(1).to_dicts():
                row, code_a, code_b = (str(bad[0][name])[:40] for name in ("row", "code_a", "code_b"))
                raise InputError(f"{upload}, row {row}: the pair {code_a} and {code_b} {problem}. Correct that row.")
        ratings = read.ratings.join(pairs.select("pair", "code_a", "code_b"), on="pair", maintain_order="left")
        ratings = ratings.with_columns(rater=unguarded(pl.col("rater")), comment=unguarded(pl.col("comment")))
        if "flagged" in ratings.columns:
            ratings = ratings.with_columns(as_in_release(ratings["flagged"], terminology).fill_null(""))
        ratings = recording.with_known_names(study, ratings)
        recording.check_outside_ratings(study, ratings)
        if changed := recording.count_changed(study, ratings):
            read.report.warn(f"Some answers replace ones imported before, which stay in the history ({changed:,}).")
        answers = {"ratings": ratings, "rulings": pairs.drop_nulls("ruling")}
        listed = pairs.with_columns(pl.col("found_by").replace("", LISTED))
        return Loaded(read.report, partial(runs.deliver, upload.member, study, listed, answers))
