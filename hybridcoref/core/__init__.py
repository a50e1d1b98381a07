"""Documents, resolutions, errors, files, hashes and threads. Nothing here is slow to import."""
