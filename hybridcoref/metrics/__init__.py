"""Coreference scores."""
