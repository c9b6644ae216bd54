"""Tables whose rows name their own fields: JSON Lines, a JSON array, and Parquet."""

import io
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.layout import Layout, Seen, batched
from scoring.io.report import Report, Row
from scoring.io.sources import Source
from scoring.io.text import encoding_of, opening, read_lines, read_text

JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}
_NO_RECORD = re.compile(r"\s*(?:$|#|//|```)")
_PARQUET_ROWS = 2_000

Records = Callable[[Seen | None], Iterator[tuple[int, object]]]


def parse_json(source: Source, encoding: str = "") -> Any:
    """Numbers stay as they are written, since they may be codes."""
    try:
        return _loads(read_text(source, encoding))
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "is cut short. Download or copy it again" if cut else f"is not valid JSON, at line {error.lineno}"
        raise InputError(f"{source.name} {cause}.") from None
    except RecursionError:
        raise InputError(f"{source.name} nests its values beyond the limit.") from None


def _loads(text: str) -> Any:
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def _record(line: str) -> object:
    try:
        return _loads(line.rstrip().removesuffix(","))
    except (json.JSONDecodeError, RecursionError):
        return None


def json_layout(source: Source, encoding: str) -> Layout:
    encoding = encoding_of(source, encoding)

    def lines(seen: Seen | None) -> Iterator[tuple[int, object]]:
        numbered = enumerate(read_lines(source, encoding, seen), start=1)
        return ((number, _record(line)) for number, line in numbered if not _NO_RECORD.match(line))

    first = next(lines(None), (0, None))[1]
    named_as_lines = source.suffix in JSON_LINES_SUFFIXES and not opening(source).startswith("[")
    if named_as_lines or (isinstance(first, dict) and _wrapped(first) is None):
        return _layout(source, "jsonl", lines, encoding)
    document = parse_json(source, encoding)
    items = document if isinstance(document, list) else _wrapped(document) or [document]
    return _layout(source, "json", lambda _: enumerate(items, start=1), encoding)


def _wrapped(document: object) -> list[object] | None:
    """The rows of a document such as {"notes": [{…}, {…}]}."""
    values = list(document.values()) if isinstance(document, dict) else []
    return values[0] if len(values) == 1 and isinstance(values[0], list) else None


def _fields(record: dict[str, object]) -> dict[str, object]:
    """The fields of an inner object, such as "meta", count as the row's own."""
    inner = {key: value for group in record.values() if isinstance(group, dict) for key, value in group.items()}
    return inner | {key: value for key, value in record.items() if not isinstance(value, dict)}


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "|".join(_cell(item) for item in value if not isinstance(item, list))
    if isinstance(value, bool):
        return str(value).lower()
    # JSON can hold half of a surrogate pair, which UTF-8 cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _layout(source: Source, kind: str, records: Records, encoding: str) -> Layout:
    keys: dict[str, object] = {}
    for _, record in records(None):  # a field may first appear in the last row
        if isinstance(record, dict) and len(keys) <= limits.COLUMNS:
            keys |= dict.fromkeys(_fields(record))
    if not keys:
        raise InputError(f"{source.name} holds no JSON objects. Each row must be one, with named fields.")

    def rows(report: Report, seen: Seen) -> Iterator[Row]:
        for number, record in records(seen):
            if isinstance(record, dict):
                fields = _fields(record)
                yield number, [_cell(fields.get(key)) for key in keys]
            else:
                report.read += 1
                report.reject_row(source.name, number, "It is not a whole JSON object.")

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        return batched(rows(report, seen), len(keys))

    return Layout(kind, [_cell(key) for key in keys], batches, encoding=encoding)


def parquet_layout(source: Source) -> Layout:
    damaged = InputError(f"{source.name} is cut short or damaged: it is not a whole Parquet file.")
    try:
        scan = pl.scan_parquet(source.local or io.BytesIO(source.read()), glob=False)
        schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged from None
    cells = [_as_text(pl.nth(at), kind).alias(str(at)) for at, kind in enumerate(schema.dtypes())]

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        numbered = scan.select(cells).with_row_index("row", offset=1).cast({"row": pl.Int64})
        try:
            for batch in numbered.collect_batches(chunk_size=_PARQUET_ROWS):
                seen(batch["row"][-1] / height if batch.height else 0)
                yield batch
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            raise damaged from None

    return Layout("parquet", schema.names(), batches)


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List) and not kind.inner.is_nested():
        column = column.cast(pl.List(pl.String)).list.join("|")
    elif kind.is_nested() or kind == pl.Duration:
        column = pl.when(column.is_null()).then(pl.lit(""))
    elif kind.is_float():  # whole-number ids become floats in a column that has gaps
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String).fill_null("")
