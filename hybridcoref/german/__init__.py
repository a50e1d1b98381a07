"""Facts about German: spelling, function words, declension, and word lists."""
