"""Resolving and converting many files, in processes or on a cluster."""
