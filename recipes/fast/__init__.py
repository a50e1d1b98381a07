"""The recipe for the model behind --fast. See recipes/README.md."""
