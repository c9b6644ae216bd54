"""Concepts and the graph between them, as arrays."""

from scoring.terminology.concepts import CONCEPT_SCHEMA, EDGE_SCHEMA, Concept, Edge, EdgeKind, ReleaseInfo
from scoring.terminology.hierarchy import Hierarchy
from scoring.terminology.release import Terminology

__all__ = ["CONCEPT_SCHEMA", "EDGE_SCHEMA", "Concept", "Edge", "EdgeKind", "Hierarchy", "ReleaseInfo", "Terminology"]
