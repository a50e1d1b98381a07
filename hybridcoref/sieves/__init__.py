"""The rule system: rule files, and the engine that runs them."""
