"""Text in, who is who out."""
