# The rules for novels, adapted to newspaper text: whole noun phrases of people and things.
format_version: 1
extends: novel

mentions: {scheme: phrases, singletons: false, prepositions: true}
