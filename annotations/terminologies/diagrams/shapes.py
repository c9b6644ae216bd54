"""Boxes and arrows, in pixels."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from annotations.terminologies.models import Concept

Point = tuple[float, float]

LINE_HEIGHT, CAPTION_HEIGHT = 16, 13
ARROW_LENGTH, ARROW_WIDTH, CLEARANCE = 8, 4, 2
MARGIN = 4
LONGEST_WORD = 32


def _ems(character: str) -> float:
    if character in " ijltfrI.,:;'()/-":
        return 0.37
    if character in "mwMW%…" or character > "\u2e7f":
        return 0.98
    return 0.7 if character.isupper() else 0.61


@lru_cache(maxsize=4096)  # a layout asks for each box's width many times
def _widest(*lines: str) -> float:
    return max(sum(map(_ems, line)) for line in lines)


def text_width(lines: Sequence[str], size: float) -> int:
    """The server cannot know the reader's font, so this errs on the wide side of the usual ones."""
    return round(size * _widest(*lines))


def wrap(text: str, characters: int, lines: int) -> list[str]:
    """Lines grow to hold a long word, such as "hyperparathyroidism", since a broken one is hard to read."""
    longest = min(LONGEST_WORD, max(map(len, text.split()), default=0))
    return textwrap.wrap(text, max(characters, longest), max_lines=lines, placeholder="…") or [""]


class Rectangle(ABC):
    """Centred on (x, y)."""

    x: float
    y: float

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    @abstractmethod
    def height(self) -> int: ...

    @property
    def left(self) -> int:
        return round(self.x - self.width / 2)

    @property
    def top(self) -> int:
        return round(self.y - self.height / 2)

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height


@dataclass
class Box(Rectangle):
    """A concept."""

    concept: Concept
    lines: list[str]
    role: str = ""  # "end" for a concept that is being looked at, "shared" for a common ancestor
    x: float = 0
    y: float = 0
    least_width: int = 0

    @property
    def note(self) -> str:
        return "retired" if not self.concept.active else "shared ancestor" if self.role == "shared" else ""

    @property
    def width(self) -> int:
        size = 14.6 if self.role == "end" else 13  # bold letters are wider
        return max(self.least_width, 22 + text_width(self.lines, size), 22 + text_width([self.note], 11))

    @property
    def height(self) -> int:
        return 14 + LINE_HEIGHT * len(self.lines) + CAPTION_HEIGHT * bool(self.note)


@dataclass
class Caption(Rectangle):
    """An arrow's words."""

    lines: list[str]
    x: float = 0
    y: float = 0

    @property
    def width(self) -> int:
        return 12 + text_width(self.lines, 11)

    @property
    def height(self) -> int:
        return 5 + CAPTION_HEIGHT * len(self.lines)


@dataclass(frozen=True)
class Arrow:
    line: str  # SVG path data
    head: str
    kind: str
    caption: Caption | None


def arrow(points: Sequence[Point], vertical: bool, kind: str, caption: Caption | None = None) -> Arrow:
    """A smooth line through `points`, which passes each of them along one axis, with its head at the last."""

    def at(along: float, across: float) -> str:
        return f"{across:.0f},{along:.0f}" if vertical else f"{along:.0f},{across:.0f}"

    *before, (end, side) = [(y, x) if vertical else (x, y) for x, y in points]
    direction = 1 if end > before[-1][0] else -1
    tip = end - direction * CLEARANCE
    base = tip - direction * ARROW_LENGTH
    line = f"M{at(*before[0])}"
    for (a, a_side), (b, b_side) in pairwise([*before, (base, side)]):
        line += f"C{at((a + b) / 2, a_side)} {at((a + b) / 2, b_side)} {at(b, b_side)}"
    head = f"M{at(tip, side)}L{at(base, side - ARROW_WIDTH)}L{at(base, side + ARROW_WIDTH)}Z"
    return Arrow(line, head, kind, caption)


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]

    @property
    def frame(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of everything drawn."""
        shapes: list[Rectangle] = [*self.boxes, *(arrow.caption for arrow in self.arrows if arrow.caption)]
        left, top = min(shape.left for shape in shapes) - MARGIN, min(shape.top for shape in shapes) - MARGIN
        right = max(shape.right for shape in shapes) + MARGIN
        bottom = max(shape.bottom for shape in shapes) + MARGIN
        return left, top, right - left, bottom - top

    @property
    def width(self) -> int:
        return self.frame[2]
