"""Lines, headings, marks and tokens, and what is no part of the work."""
