"""The encoder, the coarse-to-fine model and their training."""
