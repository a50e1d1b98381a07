"""Documents, resolutions, errors, files and hashes. Nothing here is slow to import."""
