"""Collections of notes, the concepts found in them, and researchers' corrections."""
