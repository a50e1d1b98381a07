"""Documents, resolutions and errors. Standard library only."""
