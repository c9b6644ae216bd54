"""The columns that a reader wants, and how they are found in a table's header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORDS_IN_A_HEADER = 4
_OF_OTHERS = {"parent", "section", "group", "category", "chapter", "patient", "file", "target"}  # as in "Parent name"


@dataclass(frozen=True)
class Column:
    name: str
    aliases: Sequence[str] = ()  # other headers, the likeliest first
    required: bool = False
    identifier: bool = False  # a row is rejected if a spreadsheet has rounded this cell
    verbatim: bool = False  # surrounding spaces are kept, since offsets count them
    endings: Sequence[str] = ()  # failing all else, the only header whose last word is one of these


@dataclass(frozen=True)
class TableOptions:
    """A user's corrections to what is guessed. `asdict` gives JSON, and the constructor takes it back."""

    columns: dict[str, str] = field(default_factory=dict)  # from a column's name to its header; "" for none
    sheet: str = ""
    encoding: str = ""
    separator: str = ""


def header_key(header: str) -> str:
    """Headers are the same whatever their case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", header[:200]).casefold())


def match_columns(header: Sequence[str], columns: Sequence[Column], options: TableOptions) -> dict[str, int]:
    """The position of each column that the header has. The user's choices come first, then names, then aliases."""
    positions: dict[str, int] = {}
    for position, cell in enumerate(header):
        positions.setdefault(header_key(cell), position)
    positions.pop("", None)
    chosen = {column.name: options.columns[column.name] for column in columns if column.name in options.columns}
    found = {name: positions[key] for name, cell in chosen.items() if (key := header_key(cell)) in positions}
    guesses = [
        (rank, alias, c.name)
        for c in columns
        if c.name not in chosen
        for rank, alias in enumerate((c.name, *c.aliases))
    ]
    for _, alias, name in sorted(guesses, key=lambda guess: guess[0] > 0):
        at = positions.get(header_key(alias))
        if at is not None and name not in found and at not in found.values():
            found[name] = at
    return found


def match_endings(header: Sequence[str], columns: Sequence[Column], options: TableOptions) -> dict[str, int]:
    """As `match_columns`, and also "Diagnosis Code" for `code`. This is too weak a sign to find the header row by."""
    found = match_columns(header, columns, options)
    words = [[word.lower() for word in _WORD.findall(cell[:200])] for cell in header]
    last_words = {
        at: own[-1]
        for at, own in enumerate(words)
        if 1 <= len(own) <= _WORDS_IN_A_HEADER and _OF_OTHERS.isdisjoint(own)
    }
    for column in columns:
        for ending in () if column.name in options.columns else column.endings:
            fitting = [at for at, word in last_words.items() if word == ending and at not in found.values()]
            if len(fitting) == 1:
                found.setdefault(column.name, fitting[0])
    return found


Fit = tuple[bool, int, int]


def find_header(rows: Sequence[Sequence[str]], columns: Sequence[Column], options: TableOptions) -> tuple[int, Fit]:
    """Which of a table's first rows is its header, and how well it fits: (is complete, columns found, regular rows).

    It is the first row that names the most wanted columns. Failing that, titles and remarks are narrower than the
    table below them, so it is the first row that is about as wide as most.
    """
    required = {column.name for column in columns if column.required}
    widths = [sum(1 for cell in row if cell.strip()) for row in rows]
    wide = [
        len(row) for row, width in zip(rows, widths, strict=True) if width > 1 and not row[0].startswith(("# ", "##"))
    ]
    usual, regular = Counter(wide).most_common(1)[0] if wide else (1, 0)
    best: tuple[tuple[bool, int, bool], int] = ((False, 0, False), -1)
    for index, row in enumerate(rows):
        if not widths[index] or (row[0].startswith("#") and widths[index] == 1):
            continue
        found = match_columns(row, columns, options)
        spans = widths[index] >= min(usual, 2) and 2 * widths[index] >= usual
        complete = bool(found) and required <= found.keys()
        # One known word in a row may be a cell's value, so alone it does not outweigh an earlier row.
        fit = (complete, len(found) if complete or len(found) > 1 else 0, spans)
        if fit > best[0] or best[1] < 0:
            best = (fit, index)
    (complete, matched, _), index = best
    return max(index, 0), (complete, matched, regular)


def unique_headers(header: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """A name for every column, so that a user can choose one that is blank or repeated."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, start=1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {position}"
        while name in names or name in taken:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
