"""The encoder, with the coarse-to-fine and the incremental model on top."""
