"""Facts about German: spelling, pronouns, declension, and word lists."""
