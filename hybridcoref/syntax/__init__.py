"""Stanza's parse, and what is read off tokens and trees."""
