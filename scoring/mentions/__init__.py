"""Finds the concepts that notes mention. docs/methods/mentions.md describes the method."""

from scoring.mentions.candidates import MATCHES
from scoring.mentions.cooccurrence import COOCCURRENCE_SCHEMA, Links, merge_cooccurrence
from scoring.mentions.entries import LONGEST_NAME
from scoring.mentions.evaluation import Comparison, Evaluation, Scores, compare_disambiguation, evaluate
from scoring.mentions.finder import CANDIDATE_SCHEMA, Finder, Scan
from scoring.mentions.layout import read_sections
from scoring.mentions.learning import learn
from scoring.mentions.options import DISAMBIGUATIONS, PIPELINES, Alias, Corrections, MentionOptions, plain
from scoring.mentions.rules import RULES
from scoring.mentions.rulings import QUALIFIERS, Ruling
from scoring.mentions.streaming import find_mentions

__all__ = [
    "CANDIDATE_SCHEMA", "COOCCURRENCE_SCHEMA", "DISAMBIGUATIONS", "LONGEST_NAME", "MATCHES", "PIPELINES", "QUALIFIERS",
    "RULES",
    "Alias", "Comparison", "Corrections", "Evaluation", "Finder", "Links", "MentionOptions", "Ruling", "Scan", "Scores",
    "compare_disambiguation", "evaluate", "find_mentions", "learn", "merge_cooccurrence", "plain", "read_sections",
]  # fmt: skip
