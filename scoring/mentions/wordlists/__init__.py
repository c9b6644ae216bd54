"""General clinical English, as text files that can be extended without touching code. Each file explains itself."""

from pathlib import Path

FOLDER = Path(__file__).parent


def read_list(name: str) -> list[tuple[str, list[str]]]:
    """The `head: item, item` lines of a file. An indented line continues the one above."""
    text = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").replace("\n    ", " ")
    lines = (line.partition(": ") for line in text.splitlines() if line and not line.startswith("#"))
    return [(head, items.split(", ")) for head, _, items in lines]
