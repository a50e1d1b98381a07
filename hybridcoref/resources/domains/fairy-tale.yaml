# The rules for novels, adapted to tales (after Schmidt, Krug and Puppe 2022).
format_version: 1
extends: novel

lists:
  characters: {list: animals}

rules:
  # A tale has one mother and one father, and seldom gives them names.
  - name: definite-family-word
    after: head-match
    mention: {kind: noun, determiner: [definite, possessive], head: {list: family}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.85
    examples:
      - "Eine [Mutter]1 ging in den Wald. Am Abend kam die [Mutter]1 heim."
      - "Die [Mutter]1 ging in den Wald. Am Abend kam die [Großmutter]2 heim."

  # Old syntax misleads the parser, so a reflexive without a subject is resolved like er or sie.
  - name: reflexive-fallback
    after: pronoun
    mention: {pronoun: reflexive}
    antecedent: {role: subject}
    within: {sentences: 1}
    prefer: salient
    confidence: 0.6
