"""The pages of a study, but for its dashboard."""
