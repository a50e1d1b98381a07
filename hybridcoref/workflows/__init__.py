"""Jobs over whole corpora: resolving files, evaluating, training."""
