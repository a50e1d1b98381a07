# The rules for novels, adapted to tales.
# Definite family words and the reflexive fallback follow Schmidt, Krug and Puppe (2022).
format_version: 1
extends: novel

lists:
  characters: {list: animals}
  # A tale has few of each kind, and calls each by whichever word suits the scene.
  synonyms: >-
    Mädchen/Jungfrau/Braut/Dirne/Liebste/Tochter/Königstochter/Müllerstochter/Prinzessin
    Jüngling/Junge/Knabe/Bursche/Bräutigam/Sohn/Königssohn/Prinz Kind/Mädchen Kind/Knabe/Junge
    Frau/Weib/Mutter/Stiefmutter/Witwe/Königin/Bäuerin Alte/Frau/Mütterchen
    Vater/Mann Vater/Alte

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

  - name: synonym
    description: another word for the same, by the list synonyms, family words included
    mention: {kind: noun, determiner: [definite, possessive]}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [synonym, number, gender]
    within: {sentences: 40}
    confidence: 0.7
    examples:
      - "Eine [Witwe]1 lebte im Wald. Am Abend kam die [Mutter]1 heim."
      - "Eine [Witwe]1 lebte im Wald. Am Abend kam die [Tochter]2 heim."

  - name: the-animal
    description: das Tier is the animal that was named last
    after: synonym
    mention: {head: [Tier, Tierchen, Vogel], determiner: [definite, possessive]}
    antecedent: {head: {list: animals}, not: {determiner: negative}}
    same: [number]
    within: {sentences: 10}
    confidence: 0.8
    examples:
      - "Ein [Bär]1 lag im Wald. Am Abend erwachte das [Tier]1."
      - "Ein [Jäger]1 lag im Wald. Am Abend erwachte das [Tier]2."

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
