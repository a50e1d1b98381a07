# The rules for novels, adapted to tales.
# Definite family words and the reflexive fallback follow Schmidt, Krug and Puppe (2022).
format_version: 1
extends: novel

lists:
  characters: {list: animals}

rules:
  - name: definite-family-word
    description: a tale has one mother and one father, and seldom names them
    after: head-match
    mention: {kind: noun, determiner: [definite, possessive], head: {list: family}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.85
    examples:
      - "Eine [Mutter]1 ging in den Wald. Am Abend kam die [Mutter]1 heim."
      - "Die [Mutter]1 ging in den Wald. Am Abend kam die [Großmutter]2 heim."

  - name: called-by-noun
    description: whoever is called Vater or Jäger is the one who was named so before
    after: definite-family-word
    mention: {kind: noun, role: vocative}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.85
    examples:
      - "Ein [Jäger]1 kam vorbei. Ein [Koch]2 schlief. Da rief es: „Hilf, lieber [Jäger]1!“"
      - "Ein [Jäger]1 kam vorbei. Da rief es: „Helft, liebe [Leute]2!“"

  - name: reflexive-fallback
    description: where the parse gives sich no subject, the most salient one will do
    after: pronoun
    mention: {pronoun: reflexive}
    antecedent: {role: subject}
    within: {sentences: 1}
    prefer: salient
    confidence: 0.7
    examples:
      - "Der [Wolf]1 war satt. Legte [sich]1 ins Gras und schlief."
      - "Der [Wolf]1 war satt. Es wurde Abend. Der Mond ging auf. Legte [sich]2 ins Gras."
