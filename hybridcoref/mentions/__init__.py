"""What a mention is: its boundaries, its profile, and a text's main names."""
