"""Facts about German: spelling, quotation marks, pronouns, names."""
