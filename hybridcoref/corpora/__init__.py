"""The corpora behind our figures: fetching and describing them."""
