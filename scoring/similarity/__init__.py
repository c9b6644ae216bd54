"""Which concepts may be merged in a population: measures, candidate discovery and concept groups."""

from scoring.similarity.contexts import Contexts, FunnelStep
from scoring.similarity.counting import build_contexts
from scoring.similarity.discovery import Bracket, Discovery, discover
from scoring.similarity.explanation import Explanation, explain_pair
from scoring.similarity.measures import MEASURES, Family, Measure, Need
from scoring.similarity.options import SimilarityOptions
from scoring.similarity.scores import score_pairs
from scoring.terminology.paths import DEFAULT_WEIGHTS

__all__ = [
    "DEFAULT_WEIGHTS",
    "MEASURES",
    "Bracket",
    "Contexts",
    "Discovery",
    "Explanation",
    "Family",
    "FunnelStep",
    "Measure",
    "Need",
    "SimilarityOptions",
    "build_contexts",
    "discover",
    "explain_pair",
    "score_pairs",
]
