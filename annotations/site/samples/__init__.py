"""Sample data for the demo and the tests: written for this project, seeded, and not for patient care."""

from annotations.site.samples.concepts import code_of
from annotations.site.samples.icf import write_icf
from annotations.site.samples.mds import SampleDecision, curator_decisions, write_assessments, write_mds
from annotations.site.samples.notes import Note, generate_notes, write_notes
from annotations.site.samples.raters import simulated_answer
from annotations.site.samples.rf2 import write_terminology

__all__ = [
    "Note",
    "SampleDecision",
    "code_of",
    "curator_decisions",
    "generate_notes",
    "simulated_answer",
    "write_assessments",
    "write_icf",
    "write_mds",
    "write_notes",
    "write_terminology",
]
