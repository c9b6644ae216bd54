"""Reading the samples' data files, and writing tables."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

DATA = Path(__file__).parent / "data"


def outline(name: str) -> Iterator[tuple[int, list[str]]]:
    """The depth and the `|`-separated fields of each line of a data file."""
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield (len(line) - len(line.lstrip())) // 2, [field.strip() for field in line.split("|")]


def listed(text: str) -> list[str]:
    return text.split("; ") if text else []


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
    return path
