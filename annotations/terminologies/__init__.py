"""Releases, their concepts, and searching and browsing them."""
