import polars as pl
import pytest

from scoring.stats.consensus import Policy, judge
from scoring.stats.scores import JudgedPairs

RATINGS = {"pair": pl.Int64, "rater": pl.String, "answer": pl.String}


@pytest.fixture(scope="session")
def ratings_of():
    """Ratings from a row of answers for each pair, with None where a rater gave none."""

    def build(rows):
        cells = [(pair, f"r{rater}", it) for pair, row in enumerate(rows) for rater, it in enumerate(row)]
        return pl.DataFrame([(p, r, str(it)) for p, r, it in cells if it is not None], RATINGS, orient="row")

    return build


@pytest.fixture(scope="session")
def study(ratings_of):
    """Judged pairs from one rater's answers and columns of scores. By default no two pairs share a concept."""

    def build(answers, *, concepts=None, distances=(), extra=None, **measures):
        size = len(answers)
        first, second = concepts or (range(size), range(size, 2 * size))
        columns = {"pair": range(size), "code_a": [f"C{it}" for it in first], "code_b": [f"C{it}" for it in second]}
        schema = {"pair": pl.Int64, "code_a": pl.String, "code_b": pl.String} | dict.fromkeys(measures, pl.Float64)
        pairs = pl.DataFrame(columns | measures, schema).hstack(pl.DataFrame(extra))
        words = [[it if it is None or isinstance(it, str) else "yes" if it else "no"] for it in answers]
        policy = Policy(required=1)
        return JudgedPairs(judge(pairs, ratings_of(words), policy), policy, list(measures), distances)

    return build
