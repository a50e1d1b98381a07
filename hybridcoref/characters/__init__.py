"""A user's cast: its file, its mentions in a text, and a result that obeys it."""
