"""Suggesting target concepts for source concepts, and working with the maps that result."""
