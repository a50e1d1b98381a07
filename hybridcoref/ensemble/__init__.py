"""The learned merger, which decides from the evidence of sieves and network."""
