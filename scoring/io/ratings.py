"""Tables of ratings, long or wide, and tables of scores."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.cells import parse_numbers
from scoring.io.dates import iso_dates
from scoring.io.report import Report
from scoring.io.tables import Column, Table, TableOptions, read_table
from scoring.stats.consensus import ANSWERS, MAYBE, NO, SKIP, YES
from scoring.stats.pairs import MAIN_POOL, pair_key

CODES = (
    Column("code_a", ("code_1", "concept_a", "concept_1", "snomed_id_1", "cui_1"), identifier=True),
    Column("code_b", ("code_2", "concept_b", "concept_2", "snomed_id_2", "cui_2"), identifier=True),
)
POOLS = (Column("pool"), Column("bracket"), Column("found_by"))
RATING_COLUMNS = (
    *CODES,
    *POOLS,
    Column("item", ("pair", "pair_id", "item_id", "subject", "unit", "task", "task_id"), identifier=True),
    Column("rater", ("rater_id", "rater_name", "annotator", "physician", "reviewer", "coder")),
    Column("answer", ("rating", "response", "judgement", "judgment", "label")),
    Column("ruling", ("adjudicated", "adjudication")),
    Column("comment", ("comments",)),
    Column("rated_at", ("timestamp", "created_at")),
)
# What a study's own export says of how each answer was given.
CIRCUMSTANCES = (Column("flagged", identifier=True), Column("seconds"), Column("swapped"), Column("path_shown"))
PAIR_RATING_COLUMNS = (*(replace(column, required=column in CODES) for column in RATING_COLUMNS), *CIRCUMSTANCES)
SCORE_COLUMNS = (*(replace(column, required=True) for column in CODES), *POOLS)

_RATER_HEADER = re.compile(r"(?:rater|annotator)(?!s\b)[\W_]*(\w.*)", re.IGNORECASE)
_ABOUT_A_RATER = re.compile(r"[\W_](?:comments?|notes?|name|id|date|time|seconds|count|mean|agreement)$", re.IGNORECASE)
_NOT_A_MEASURE = re.compile(  # row numbers, and the raters' own conclusions
    r"label.*|rank|pair|id|key|index|row.*|unnamed.*|column \d+|yes|no|maybe|answers?|similar|verdict|disputed|ruling",
    re.IGNORECASE,
)
_EMPTY = ("", "na", "n/a", "#n/a", "nan", "null", "-", "–", ".")
_DAY_AND_CLOCK = r"^(.+?),?[ T]+(\d\d?:\d\d.*)$"
_TIME_FORMS = ("%+", "%FT%T%.f", "%FT%R", "%FT%I:%M:%S %p", "%FT%I:%M %p")  # with no zone, a time is taken as UTC
_SPELLINGS = {
    **dict.fromkeys((YES, "y", "true"), YES),
    **dict.fromkeys((NO, "n", "false"), NO),
    **dict.fromkeys((MAYBE, "m", "unsure"), MAYBE),
    **dict.fromkeys((SKIP, "skipped"), SKIP),
}


@dataclass(frozen=True)
class RatingTable:
    pairs: pl.DataFrame  # row, pair, code_a, code_b, ruling, pool, bracket, found_by
    ratings: pl.DataFrame  # row, pair, rater, answer, comment; and rated_at and `CIRCUMSTANCES`, if it has them
    report: Report


@dataclass(frozen=True)
class ScoreTable:
    frame: pl.DataFrame  # code_a, code_b, pool, bracket, found_by, then the measures
    measures: list[str]
    report: Report


def _refuse(file: str, rows: pl.DataFrame, problem: str) -> None:
    """Stop at the first of `rows`, whose cells fill in `problem`. A figure from part of a table would mislead."""
    if rows.height:
        first = rows.sort("row").row(0, named=True)
        raise InputError(f"{file}, row {first['row']}: {problem.format(**first)}")


def _read(path: Path, columns: tuple[Column, ...], options: TableOptions | None) -> Table:
    table = read_table(path, columns, options)
    _refuse(table.file, table.report.rejected_rows, "{reason}")
    return replace(table, frame=table.frame.with_columns(pl.col("pool").str.to_lowercase().replace("", MAIN_POOL)))


def _refuse_missing_codes(file: str, frame: pl.DataFrame) -> None:
    _refuse(file, frame.filter((pl.col("code_a") == "") | (pl.col("code_b") == "")), "a code is missing. Fill it in.")


def _plain(cells: pl.Series) -> pl.Series:
    return cells.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_suffix(".")


def _answers(cells: pl.Series) -> pl.Series:
    """One spelling for each answer, such as yes for Y and 1 for 1.0, and null for none."""
    text = _plain(cells).replace(_EMPTY, None)
    numbers = (parse_numbers(text) + 0.0).cast(pl.String).str.strip_suffix(".0")
    return numbers.fill_null(text.replace(_SPELLINGS))


def _numbered(frame: pl.DataFrame, key: pl.Expr) -> pl.DataFrame:
    """Rows with the same key are one pair. Pairs are numbered from 0 in the file's order."""
    return frame.with_columns(pair=pl.col("row").min().over(key).rank("dense").cast(pl.Int64) - 1)


def _is_long(table: Table) -> bool:
    return {"rater", "answer"} <= table.found.keys()


def _long(table: Table) -> pl.DataFrame:
    frame = table.frame
    _refuse(table.file, frame.filter(pl.col("rater") == "", pl.col("answer") != ""), "the rater is missing.")
    frame = frame.with_columns(name=_plain(frame["rater"])).with_columns(pl.col("rater").first().over("name"))
    if {"code_a", "code_b"} <= table.found.keys():
        _refuse_missing_codes(table.file, frame)
        return _numbered(frame, pair_key())
    if "item" in table.found:
        _refuse(table.file, frame.filter(pl.col("item") == ""), "the item is missing. Fill it in.")
        return _numbered(frame, pl.col("item"))
    raise InputError(f"{table.file} does not say what was rated. Add code_a and code_b columns, or an item column.")


def rater_columns(header: Iterable[str]) -> list[str]:
    """The columns of a wide table that each hold one rater's answers."""
    return [name for name in header if _RATER_HEADER.fullmatch(name) and not _ABOUT_A_RATER.search(name)]


def _wide(table: Table, *, merge_repeats: bool) -> pl.DataFrame:
    raters = rater_columns(table.others)
    if not raters:
        raise InputError(
            f"{table.file} has no ratings. It needs a rater and an answer column, "
            "or a column for each rater, named rater_1, rater_2 and so on."
        )
    frame = _numbered(table.frame, pair_key() if merge_repeats else pl.col("row")).drop("rater", "answer")
    kept = [name for name in frame.columns if name not in table.others]
    return frame.unpivot(raters, index=kept, variable_name="rater", value_name="answer").sort("row", "rater")


def _check_scale(table: Table, ratings: pl.DataFrame) -> None:
    """A slip of the keyboard must not become a category of its own."""
    answer = pl.col("answer")
    given = ratings.filter(answer != SKIP).with_columns(
        word=answer.is_in(ANSWERS), number=answer.cast(pl.Float64, strict=False).is_finite().fill_null(False)
    )
    for kind, scale in (("word", "yes, no or maybe"), ("number", "numbers")):
        if 2 * given[kind].sum() >= given.height:
            strays = given.filter(~pl.col(kind))
            slips = strays.filter(
                pl.col("word") | pl.col("number") | (pl.len().over(answer) < max(2, given.height / 50))
            )
            _refuse(table.file, slips, f"the answer is “{{answer}}”, where most are {scale}. Correct or empty it.")
            table.report.warn_about("Counted as answers of their own", strays["answer"].unique().sort())


def _timed(table: Table, ratings: pl.DataFrame) -> pl.DataFrame:
    """Ratings in the order in which they were given, if the file says when."""
    days, clocks = ratings["rated_at"].str.extract_groups(_DAY_AND_CLOCK).struct.unnest().fill_null("")
    cells = iso_dates(days) + "T" + clocks
    readings = (cells.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False) for form in _TIME_FORMS)
    times = pl.select(rated_at=pl.coalesce(readings)).to_series()
    if not times.has_nulls():
        return ratings.with_columns(times).sort("rated_at", "row", maintain_order=True)
    if "rated_at" in table.found:
        table.report.warn(
            "The times of rating were left out, since some are unclear. Write them like 2024-03-01 09:30."
        )
    return ratings.drop("rated_at")


def _latest(table: Table, ratings: pl.DataFrame) -> pl.DataFrame:
    """One answer for each pair and rater. Only a later time can settle a contradiction."""
    occasion = ["pair", "rater", *(["rated_at"] if "rated_at" in ratings.columns else [])]
    contradictions = ratings.filter(pl.col("answer") != pl.col("answer").first().over(occasion))
    _refuse(table.file, contradictions, "{rater} gave this pair another answer in an earlier row. Keep one of them.")
    latest = ratings.filter(pl.struct("pair", "rater").is_last_distinct())
    if repeats := ratings.height - latest.height:
        table.report.warn(f"Where a rater answered a pair again, only the last answer counts ({repeats:,}).")
    return latest


def _rating_table(table: Table, *, merge_repeats: bool) -> RatingTable:
    cells = _long(table) if _is_long(table) else _wide(table, merge_repeats=merge_repeats)
    cells = cells.with_columns(answer=_answers(cells["answer"]), ruling=_answers(cells["ruling"]))
    ratings = cells.drop_nulls("answer").select("row", "pair", "rater", "answer", "comment", "rated_at")
    if ratings.is_empty():
        raise InputError(f"{table.file} has no answers in it.")
    _check_scale(table, ratings)
    pairs = cells.group_by("pair", maintain_order=True).agg(
        pl.col("row", "code_a", "code_b", "pool", "bracket", "found_by").first(), pl.col("ruling").drop_nulls().last()
    )
    return RatingTable(pairs, _latest(table, _timed(table, ratings)), table.report)


def _with_circumstances(table: Table, pairs: pl.DataFrame, ratings: pl.DataFrame) -> pl.DataFrame:
    """Add `CIRCUMSTANCES` to a long table's ratings. They change no figure, so an unclear one is only left out."""
    if not _is_long(table):
        return ratings
    cells, truths = table.frame, {YES: True, NO: False, "1": True, "0": False}
    seconds, flagged = parse_numbers(cells["seconds"]), cells["flagged"]
    read = cells.select(
        "row",
        written_first="code_a",
        flagged=pl.when((pl.col("code_a") == flagged) | (pl.col("code_b") == flagged)).then(flagged),
        seconds=pl.when(seconds.is_finite() & (seconds >= 0)).then(seconds),
        **{
            name: _answers(cells[name]).replace_strict(truths, default=None, return_dtype=pl.Boolean)
            for name in ("swapped", "path_shown")
        },
    )
    unclear = [it.name for it in CIRCUMSTANCES if (read[it.name].is_null() & (cells[it.name] != "")).any()]
    table.report.warn_about("Unclear cells were left out of these columns", pl.Series(unclear, dtype=pl.String))
    ratings = ratings.join(read, on="row", maintain_order="left")
    ratings = ratings.join(pairs.select("pair", "code_a"), on="pair", maintain_order="left")
    turned = pl.col("written_first") != pl.col("code_a")  # this row has the pair the other way round
    return ratings.with_columns(pl.col("flagged").fill_null(""), pl.col("swapped") ^ turned).drop(
        "written_first", "code_a"
    )


def read_ratings(path: Path, options: TableOptions | None = None) -> RatingTable:
    """Ratings on any scale: a row per answer, or a row per item with a column per rater, where codes are optional."""
    return _rating_table(_read(path, RATING_COLUMNS, options), merge_repeats=False)


def read_pair_ratings(path: Path, options: TableOptions | None = None) -> RatingTable:
    """Answers of yes, maybe or no about pairs of codes. A table of only 1 and 0 means yes and no."""
    table = _read(path, PAIR_RATING_COLUMNS, options)
    _refuse_missing_codes(table.file, table.frame)
    read = _rating_table(table, merge_repeats=True)
    pairs, ratings = read.pairs, read.ratings
    if set(ratings["answer"].unique()) <= {"0", "1", SKIP}:
        words = {"0": NO, "1": YES}
        pairs = pairs.with_columns(pl.col("ruling").replace(words))
        ratings = ratings.with_columns(pl.col("answer").replace(words))
    strange = ratings.filter(~pl.col("answer").is_in([*ANSWERS, SKIP]))
    _refuse(table.file, strange, "the answer is “{answer}”, but it must be yes, no or maybe.")
    strange = pairs.filter(~pl.col("ruling").is_in(ANSWERS))
    _refuse(table.file, strange, "the ruling is “{ruling}”, but it must be yes, no or maybe.")
    return RatingTable(pairs, _with_circumstances(table, pairs, ratings), read.report)


def read_scores(path: Path, options: TableOptions | None = None) -> ScoreTable:
    """A row per pair. Every column of numbers is a measure, and an empty cell is no score."""
    table = _read(path, SCORE_COLUMNS, options)
    _refuse_missing_codes(table.file, table.frame)
    measures = {}
    for name in table.others:
        if _NOT_A_MEASURE.fullmatch(name) or _RATER_HEADER.fullmatch(name):
            continue
        cells = table.frame[name]
        numbers, filled = parse_numbers(cells), ~cells.str.to_lowercase().is_in([*_EMPTY, "none"])
        if 2 * numbers.count() > filled.sum():
            slips = table.frame.select("row", column=pl.lit(name), cell=cells).filter(filled & numbers.is_null())
            _refuse(table.file, slips, "its {column} is “{cell}”, which is not a number. Correct or empty it.")
            measures[re.sub(r"\W+", "_", name.lower())] = numbers
    if not measures:
        raise InputError(f"{table.file} has no scores. It needs a column of numbers beside code_a and code_b.")
    frame = table.frame.drop(table.others).with_columns(**measures)
    distinct = frame.filter(pl.struct(pair_key(), *measures).is_first_distinct())
    repeats = distinct.filter(~pair_key().is_first_distinct())
    _refuse(table.file, repeats, "{code_a} and {code_b} have other scores in an earlier row. Keep one of them.")
    return ScoreTable(distinct.drop("row"), list(measures), table.report)
