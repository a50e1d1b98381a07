"""Training the bundled networks on a GPU, and distilling one into another."""
