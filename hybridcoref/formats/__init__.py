"""The reader and the writer of each format that can be read, and what they share."""
