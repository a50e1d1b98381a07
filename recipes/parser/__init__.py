"""The recipe for the bundled Stanza models. See docs/training.md."""
