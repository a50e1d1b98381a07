# The rules for novels, adapted to newspaper text: whole noun phrases, of people and of things.
format_version: 1
extends: novel

# A mention is a plain noun phrase: in [Berlin], im [neuen Rathaus].
mentions:
  scheme: phrases
  singletons: false
  contractions: false
  # An article returns to its things more often than a play, on which the models were trained.
  new_entity_odds: 0.6

# A phrase holds its apposition.
disable: [apposition]

rules:
  - name: same-thing
    description: an article has few topics, so a definite noun is the same all through it
    after: head-match
    mention: {kind: noun, determiner: [definite, possessive], animate: false}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [head, number]
    confidence: 0.6
    examples:
      - "Der Rat plant [eine Brücke]1. Bezahlen soll [die Brücke]1 das Land."
      - "Der Rat plant [eine Brücke]1. Das Land plant [eine Brücke]2."

  - name: the-firm
    description: die Firma or der Konzern is the firm that was named last
    before: same-thing
    mention: {kind: noun, determiner: definite, number: singular, head: {list: firm-nouns}}
    antecedent: {head: {list: [firms, legal-forms]}}
    within: {sentences: 6}
    confidence: 0.8
    examples:
      - "[Die Lindner GmbH]1 zieht nach Kiel. [Die Firma]1 braucht mehr Platz."
      - "[Die Lindner GmbH]1 zieht nach Kiel. [Eine Firma]2 zieht nach Bonn."
