"""Finds the concepts that notes mention. docs/methods/mentions.md describes the method."""

from scoring.mentions.candidates import MATCHES
from scoring.mentions.cooccurrence import COOCCURRENCE_SCHEMA, Links, merge_cooccurrence
from scoring.mentions.evaluation import Comparison, Evaluation, Scores, compare_disambiguation, evaluate
from scoring.mentions.finder import CANDIDATE_SCHEMA, Finder, Scan
from scoring.mentions.learning import learn
from scoring.mentions.options import DISAMBIGUATIONS, PIPELINES, Alias, Corrections, MentionOptions
from scoring.mentions.rules import RULES
from scoring.mentions.streaming import find_mentions

__all__ = [
    "CANDIDATE_SCHEMA", "COOCCURRENCE_SCHEMA", "DISAMBIGUATIONS", "MATCHES", "PIPELINES", "RULES",
    "Alias", "Comparison", "Corrections", "Evaluation", "Finder", "Links", "MentionOptions", "Scan", "Scores",
    "compare_disambiguation", "evaluate", "find_mentions", "learn", "merge_cooccurrence",
]  # fmt: skip
