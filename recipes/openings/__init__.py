"""Model-labelled openings of forty novels, from which the stage over a book learns."""
