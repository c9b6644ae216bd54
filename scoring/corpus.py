"""The tables in which notes and their mentions pass between readers, the mention finder and the measures."""

import polars as pl

# Only `date` is ever null; a missing patient or note type is "". Note ids are unique within a corpus.
NOTE_SCHEMA = pl.Schema(
    {"note_id": pl.String(), "text": pl.String(), "patient": pl.String(), "date": pl.Date(), "note_type": pl.String()}
)

# Offsets count code points in the note's text, and ends are exclusive.
MENTION_SCHEMA = pl.Schema(
    {
        "note_id": pl.String(),
        "start": pl.Int32(),
        "end": pl.Int32(),
        "text": pl.String(),
        "code": pl.String(),
        "negated": pl.Boolean(),
        "uncertain": pl.Boolean(),
        "family": pl.Boolean(),
        "section": pl.String(),  # a canonical lower-case name, such as "family history" or "medications"; else ""
        "sentence_start": pl.Int32(),
        "sentence_end": pl.Int32(),
    }
)
