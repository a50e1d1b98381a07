"""Generated short texts for training. See recipes/README.md."""
