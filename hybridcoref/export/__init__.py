"""Results as people read them, and the choice among all output formats."""
