"""A table of concept pairs."""

from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.report import Report
from scoring.io.tables import Column, TableOptions, read_table
from scoring.terminology import Terminology


def _code_column(side: str, number: int) -> Column:
    stems = ("code", "concept", "concept_id", "id", "snomed_id", "sctid", "cui")
    return Column(f"code_{side}", tuple(f"{stem}_{end}" for stem in stems for end in (side, number)), True, True)


PAIR_COLUMNS = (_code_column("a", 1), _code_column("b", 2))


def as_in_release(codes: pl.Series, terminology: Terminology) -> pl.Series:
    """Each code as the release prints it, or null. Letter case is ignored where that leaves no doubt."""
    known = terminology.concepts["code"]
    if (exact := codes.is_in(known.implode())).all():
        return codes
    certain = known.filter(known.str.to_lowercase().is_unique())
    return codes.zip_with(
        exact, codes.str.to_lowercase().replace_strict(certain.str.to_lowercase(), certain, default=None)
    )


def read_pairs(
    path: Path, terminology: Terminology, options: TableOptions | None = None, report: Report | None = None
) -> pl.DataFrame:
    """`code_a` and `code_b` of every row, in order. One bad row fails the file, since every row is promised a score."""
    table = read_table(path, PAIR_COLUMNS, options or TableOptions(), report)
    if table.report.rejected:
        first = table.report.rejected_rows.row(0, named=True)
        raise InputError(f"{table.file}, row {first['row']}: {first['reason']}")
    if table.frame.is_empty():
        raise InputError(f"{table.file} has a header but no pairs. Add a row with two codes for each pair.")
    pairs = pl.DataFrame({c.name: as_in_release(table.frame[c.name], terminology) for c in PAIR_COLUMNS})
    bad = pairs.select(pl.any_horizontal(pl.all().is_null())).to_series().arg_true()
    if len(bad):
        column = "code_a" if pairs["code_a"][bad[0]] is None else "code_b"
        row, code = table.frame.select("row", column).row(bad[0])
        cause = (
            f"{code[:40]} is not in {terminology.info.title or 'the terminology'}" if code else "the code is missing"
        )
        others = f" {len(bad):,} of {pairs.height:,} rows have an unknown or missing code." if len(bad) > 1 else ""
        raise InputError(
            f"{table.file}, row {row}, column {table.found[column]}: {cause}.{others} "
            "Correct the codes, or choose the release that they come from."
        )
    return pairs
