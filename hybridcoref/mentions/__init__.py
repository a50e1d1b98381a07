"""What a mention is: its wording, its profile, and a text's main names."""
