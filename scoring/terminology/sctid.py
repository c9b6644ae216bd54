"""SNOMED CT identifiers, which end in a Verhoeff check digit."""

import numpy as np
from numpy.typing import NDArray

# Verhoeff's scheme multiplies in the dihedral group of order 10, permuting each digit once more for each place.
_PRODUCT = np.array([[(a + (b if a < 5 else -b)) % 5 + 5 * ((a < 5) != (b < 5)) for b in range(10)] for a in range(10)])
_STEP = np.array([1, 5, 7, 6, 2, 8, 3, 0, 9, 4])
_INVERSE: NDArray[np.int64] = np.argmin(_PRODUCT, axis=1)
_ROUNDED_FROM = 10**15  # a spreadsheet keeps 15 digits, and writes zeros for the rest


def _checksum(numbers: NDArray[np.int64], permutation: NDArray[np.int64]) -> NDArray[np.int64]:
    check = np.zeros(len(numbers), dtype=np.int64)
    while (live := numbers > 0).any():
        numbers, digits = np.divmod(numbers, 10)
        check = np.where(live, _PRODUCT[check, permutation[digits]], check)
        permutation = _STEP[permutation]
    return check


def is_sctid(numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    checks: NDArray[np.bool_] = _checksum(numbers, np.arange(10)) == 0
    return checks & (numbers >= 100_000)


def with_check_digit(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    return numbers * 10 + _INVERSE[_checksum(numbers, _STEP)]


def is_rounded(numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
    """The long ids whose last digits a spreadsheet has turned to zeros."""
    ends_in_zero: NDArray[np.bool_] = numbers % 10 == 0
    return ends_in_zero & (numbers >= _ROUNDED_FROM) & ~is_sctid(numbers)
