"""Generated short texts for training. See docs/training.md."""
