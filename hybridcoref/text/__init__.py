"""A text's paragraphs, headings, marks and tokens."""
