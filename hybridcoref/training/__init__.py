"""Training the networks and the merger on labelled corpora."""
