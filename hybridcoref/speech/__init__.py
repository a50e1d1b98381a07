"""Quotes, turns, and who speaks to whom."""
