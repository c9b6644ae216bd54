import polars as pl
import pytest

from scoring.errors import InputError
from scoring.stats.consensus import Policy, judge

ROWS = [
    ("yes", "yes"),
    ("yes", "maybe"),
    ("yes", "no"),
    ("yes", "yes", "no"),
    ("no", "no"),
    ("yes", "skip"),
    (),
    ("maybe", "no"),
]
PAIRS = pl.DataFrame({"pair": range(8), "ruling": [None] * 7 + ["yes"]})


@pytest.mark.parametrize(
    ("policy", "verdicts"),
    [
        (Policy(), "ymnnn--n"),
        (Policy(maybe="no"), "ynnnn--n"),
        (Policy(rule="majority"), "ymnyn--n"),
        (Policy(rule="adjudicated"), "ym--n--y"),
        (Policy(maybe="no", rule="adjudicated"), "y---n--y"),
        (Policy(required=1), "ymnnny-n"),
        (Policy(required=3), "---n----"),
    ],
)
def test_each_policy(ratings_of, policy, verdicts):
    judged = judge(PAIRS, ratings_of(ROWS), policy)
    assert "".join((it or "-")[0] for it in judged["verdict"]) == verdicts
    assert judged["similar"].to_list() == [None if it == "-" else it != "n" for it in verdicts]


def test_disputes_follow_the_maybe_policy(ratings_of):
    assert judge(PAIRS, ratings_of(ROWS), Policy())["disputed"].arg_true().to_list() == [2, 3, 7]
    assert judge(PAIRS, ratings_of(ROWS), Policy(maybe="no"))["disputed"].arg_true().to_list() == [1, 2, 3]


@pytest.mark.parametrize("settings", [{"maybe": "perhaps"}, {"rule": "most"}, {"required": 0}])
def test_a_bad_policy_is_refused(settings):
    with pytest.raises(InputError):
        Policy(**settings)
