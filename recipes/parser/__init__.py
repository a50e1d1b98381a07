"""The recipe for the bundled Stanza models. See recipes/README.md."""
