"""Scoring, comparing and explaining results."""
