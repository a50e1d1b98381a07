"""What a mention is: its boundaries, its names and its profile."""
