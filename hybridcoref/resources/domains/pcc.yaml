# The rules for news, with the mentions of the Potsdam Commentary Corpus, for scoring on it.
format_version: 1
extends: news

# A mention includes the preposition that governs it. Relative and reflexive pronouns are none.
mentions: {prepositions: true, bound_pronouns: false}
