"""Terminologies, mentions, similarity, mapping and statistics, with no web framework behind them."""
