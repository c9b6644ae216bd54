"""What identifies a pair, and the pool that it is in unless it was sampled from a bracket."""

import polars as pl

MAIN_POOL = "main"


def pair_key() -> pl.Expr:
    """A pair's identity, whichever way round its codes are."""
    codes = ("code_a", "code_b")
    return pl.struct(low=pl.min_horizontal(codes), high=pl.max_horizontal(codes)).alias("key")
