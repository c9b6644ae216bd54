"""Whether some words can be the long form of an abbreviation."""

import re


def long_form_start(short: str, text: str) -> int | None:
    """Where the shortest long form of `short` that ends `text` begins.

    The short form's letters appear in order, and the first of them begins a word (Schwartz and Hearst's rule).
    """
    letters, text = re.findall(r"[^\W_]", short.lower()), text.lower()
    position = len(text)
    for index, letter in reversed(list(enumerate(letters))):
        position = text.rfind(letter, 0, position)
        while index == 0 and position > 0 and text[position - 1].isalnum():
            position = text.rfind(letter, 0, position)
        if position < 0:
            return None
    return position


def can_abbreviate(short: str, name: str) -> bool:
    """Also by initials in any order, as DM stands for "myotonic dystrophy"."""
    initials = {word[0] for word in re.findall(r"[^\W_]+", name.lower())}
    return long_form_start(short, name) is not None or set(short.lower()) <= initials
