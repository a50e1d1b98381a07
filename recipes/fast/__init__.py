"""The recipe for the model behind --fast. See docs/training.md."""
