"""The rule system: word lists, rule files, and the engine that runs them."""
