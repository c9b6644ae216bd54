"""Similarity studies: candidate pairs, blind ratings, adjudication, concept groups and dashboards."""
