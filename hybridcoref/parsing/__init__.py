"""Tokens, sentences and trees, from Stanza."""
