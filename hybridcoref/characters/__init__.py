"""A text's characters: their list, names and networks, and a user's cast."""
