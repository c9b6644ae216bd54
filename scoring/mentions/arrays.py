"""The few array idioms that keep loops over tokens out of Python."""

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Hashes = NDArray[np.uint64]


def latest(flags: Flags) -> Indices:
    """For each position, the nearest flagged one at or before it, or -1."""
    marked = np.flatnonzero(flags)
    return np.repeat(np.append(-1, marked), np.diff(marked, prepend=0, append=len(flags)))


def running(flags: Flags) -> NDArray[np.int32]:
    """Counts such that `counts[j] - counts[i]` is the number of flags in positions i to j - 1."""
    counts = np.zeros(len(flags) + 1, dtype=np.int32)
    np.cumsum(flags, out=counts[1:])
    return counts


def ranges(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every position in each of the ranges, as (which range, position)."""
    sizes = stops - starts
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (stops - np.cumsum(sizes))[which]


class HashFilter:
    """A set of hashes that answers in one memory access, and wrongly says yes about once in thirty."""

    def __init__(self, hashes: Hashes) -> None:
        bits = max(len(hashes).bit_length() + 5, 16)
        self._shift = np.uint64(64 - bits)
        self._table = np.zeros(1 << (bits - 3), dtype=np.uint8)
        slots = (hashes >> self._shift).view(np.int64)
        np.bitwise_or.at(self._table, slots >> 3, np.uint8(1) << (slots & 7).astype(np.uint8))

    def may_hold(self, hashes: Hashes) -> Flags:
        slots = (hashes >> self._shift).view(np.int64)
        bits: NDArray[np.uint8] = (self._table[slots >> 3] >> (slots & 7).astype(np.uint8)) & 1
        return bits.view(np.bool_)
