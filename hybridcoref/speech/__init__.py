"""Direct and indirect speech and the turns of a play, each found once for a document."""
