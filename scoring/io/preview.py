"""What a user sees, and may correct, before an import starts."""

from dataclasses import dataclass, field

ROWS_SHOWN, CHARACTERS_SHOWN = 8, 200


@dataclass(frozen=True)
class Preview:
    """`rows` of a note file hold note text, so they are shown and never stored."""

    format: str
    title: str
    files: list[str]
    header: list[str] = field(default_factory=list)  # a table's own columns, or else what `rows` hold
    rows: list[list[str]] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)  # the columns that the reader looks for
    required: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)  # from a field to the header that it is read from
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    encoding: str = ""
    problem: str = ""  # why the import would fail as it stands
