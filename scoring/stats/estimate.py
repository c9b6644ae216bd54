"""A figure with its n and 95% interval, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from math import sqrt
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

Z = NormalDist().inv_cdf(0.975)
NEGLIGIBLE = 1e-14  # a variance this small is rounding error


@dataclass(frozen=True)
class Estimate:
    """Either `value`, `low` and `high` are set, or `reason` says in a sentence why the figure is undefined."""

    value: float | None
    n: int
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, n, reason=reason)

    def __str__(self) -> str:
        if self.value is None:
            return f"undefined: {self.reason}"
        return f"{self.value:.2f} (95% CI {self.low:.2f} to {self.high:.2f}, n = {self.n:,})"


def wilson(share: float, size: float) -> tuple[float, float]:
    """Wilson's score interval: (p + z²/2n ± z √(p(1 − p)/n + z²/4n²)) / (1 + z²/n)."""
    share = min(max(share, 0.0), 1.0)
    centre = (size * share + Z**2 / 2) / (size + Z**2)
    reach = Z * sqrt(size * share * (1 - share) + Z**2 / 4) / (size + Z**2)
    return max(0.0, min(centre - reach, share)), min(1.0, max(centre + reach, share))


def effective_size(share: float, variance: float, otherwise: float) -> float:
    """The number of independent trials whose proportion would have this variance: p(1 − p) / variance.

    A perfect result shows no variance, yet is not certain. It gets the size `otherwise`.
    """
    spread = share * (1 - share)
    return spread / variance if min(spread, variance) > NEGLIGIBLE else otherwise


def proportion(count: float, n: int, if_empty: str) -> Estimate:
    if not n:
        return Estimate.undefined(if_empty)
    share = float(count / n)
    return Estimate(share, n, *wilson(share, n))


def to_json(result: object) -> Any:
    """Any result of this package as dictionaries, lists, strings, numbers and nulls."""
    if result is None or isinstance(result, float | int | str | list):
        return result
    if is_dataclass(result):
        return {field.name: to_json(getattr(result, field.name)) for field in fields(result)}
    if isinstance(result, Mapping):
        return {str(key): to_json(value) for key, value in result.items()}
    if isinstance(result, tuple):
        return [to_json(value) for value in result]
    return result.isoformat() if isinstance(result, datetime) else result
