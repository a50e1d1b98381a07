# Rules for narrative prose. Each is one pass over the text, the most precise first.
# docs/rules.md explains the keys. In an example, words with the same number must be joined.
format_version: 1
extends: nothing

rules:
  # Speech. Within one quote, ich and du keep their meaning; outside all quotes, ich narrates.
  - name: same-voice
    mention: {kind: pronoun, person: [1, 2]}
    antecedent: {kind: pronoun, not: {pronoun: reflexive}}
    same: [quote, person, number]
    confidence: 0.95
    examples:
      - "„[Ich]1 suche [meinen]1 Hut, hast [du]2 ihn?“"

  - name: named-speaker
    mention: {kind: pronoun, person: 1}
    relation: named-speaker
    confidence: 0.95
    examples:
      - "Der [Müller]1 rief: „[Ich]1 komme gleich.“"
      - "Der [Müller]1 rief: „[Wir]2 kommen gleich.“"

  - name: named-addressee
    mention: {kind: pronoun, person: 2}
    relation: named-addressee
    confidence: 0.9
    examples:
      - "Der [Müller]1 sagte zu der [Magd]2: „[Du]2 kommst spät.“"

  # Syntax.
  - name: reflexive
    mention: {pronoun: reflexive}
    relation: clause-subject
    confidence: 0.95
    examples:
      - "Der [Müller]1 sah die [Magd]2 und freute [sich]1."

  - name: relative
    mention: {pronoun: relative}
    relation: relative-head
    confidence: 0.9
    examples:
      - "Der [Müller]1 rief die [Magd]2, [die]2 im Hof stand."

  - name: apposition
    mention: {kind: noun}
    antecedent: {kind: name}
    relation: apposition
    confidence: 0.85
    examples:
      - "Am Abend kam der [Knecht]1 [Anton]1 nach Hause."

  - name: predicate-noun
    mention: {kind: [noun, name], not: {determiner: negative}}
    relation: predicate
    confidence: 0.8
    examples:
      - "[Anton]1 war ein guter [Schneider]1."
      - "[Anton]1 war kein [Schneider]2."

  # Names.
  - name: full-name
    mention: {kind: name}
    same: [full-name]
    relink: true
    confidence: 0.95
    examples:
      - "[Anna]1 schlief noch. Da kam [Annas]1 Bruder."
      - "[Herr Lindner]1 schlief noch. Da kam [Frau Lindner]2."

  - name: partial-name
    mention: {kind: name}
    same: [name]
    confidence: 0.85
    examples:
      - "[Anna Lindner]1 schlief noch. Dann stand [Anna]1 auf."
      - "[Anna Lindner]1 schlief noch. Dann stand [Klara Lindner]2 auf."

  - name: nickname
    mention: {kind: name}
    same: [nickname]
    confidence: 0.7

  # Nouns. An indefinite article brings in someone new.
  - name: same-owner
    mention: {kind: noun, determiner: possessive}
    same: [head, number, owner]
    confidence: 0.85
    examples:
      - "„[Mein]1 [Bruder]2 schläft, und [ich]1 wecke [meinen]1 [Bruder]2 nicht.“"

  - name: head-match
    mention:
      kind: noun
      determiner: [definite, possessive]
      not: {head: {list: [family, general]}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.85
    examples:
      - "Ein [Jäger]1 ging in den Wald. Am Abend kam der [Jäger]1 heim."
      - "Ein [Jäger]1 ging in den Wald. Am Abend kam ein [Jäger]2 heim."

  # Without an article, a noun in the singular is used as a name.
  - name: noun-as-name
    mention: {kind: noun, determiner: none, number: singular, role: [subject, object, possessor]}
    antecedent: {kind: [noun, name], determiner: [none, definite]}
    same: [head, number]
    confidence: 0.85
    examples:
      - "[Mutter]1 schlief noch. Am Mittag stand [Mutter]1 auf."

  - name: contrast-match
    mention: {kind: noun, determiner: definite, head: {list: [ranks, adjectival]}}
    same: [modifier, number]
    confidence: 0.7
    examples:
      - "Der älteste [Jäger]1 schlief. Der jüngste [Jäger]2 wachte. Da erwachte der [älteste]1."

  - name: general-noun
    mention: {kind: noun, determiner: definite, head: {list: general}}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [head, number]
    within: {sentences: 30}
    confidence: 0.7
    examples:
      - "Ein [Mann]1 ging in den Wald. Am Abend kam der [Mann]1 heim."

  - name: compound-head
    mention: {kind: noun, determiner: definite, not: {head: {list: [family, general]}}}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [compound-head, number]
    within: {sentences: 30}
    confidence: 0.6
    examples:
      - "Ein [Stallknecht]1 ging in den Hof. Dort schlief der [Knecht]1 ein."

  - name: synonym
    mention: {kind: noun, determiner: [definite, possessive]}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [synonym, number]
    within: {sentences: 30}
    confidence: 0.7

  - name: coordinated-group
    mention: {after-coordination: true}
    same: [conjuncts]
    confidence: 0.8

  # The other pronouns. A rule of yours that names no place runs before this one.
  - name: pronoun
    mention: {pronoun: [personal, possessive, demonstrative, relative], person: 3, after-coordination: false}
    antecedent: {person: 3, not: {pronoun: reflexive}}
    same: [gender]
    within: {sentences: 8}
    prefer: salient
    confidence: 0.7
    examples:
      - "Der [Müller]1 rief die [Magd]2. [Sie]2 hörte [ihn]1 nicht."

  # Whose turn it is to speak shows only now that er and sie are known.
  - name: speaker
    mention: {kind: pronoun, person: 1}
    relation: speaker
    confidence: 0.6
    examples:
      - "Der [Müller]1 fragte die [Magd]2: „Wer kommt?“ „[Ich]2 weiß es nicht.“"

  - name: addressee
    mention: {kind: pronoun, person: 2}
    relation: addressee
    confidence: 0.6
    examples:
      - "„Es ist spät“, sagte der [Müller]1. „[Du]1 hast recht“, sagte die [Magd]2."

  - name: same-group
    mention: {kind: pronoun, person: 1, number: plural}
    antecedent: {kind: pronoun, person: 1, number: plural}
    within: {sentences: 8}
    confidence: 0.6
    examples:
      - "„[Wir]1 gehen heim“, sagte der [Müller]2. „Nein, [wir]1 bleiben“, sagte die [Magd]3."

  - name: vocative
    mention: {role: vocative}
    relation: addressee
    confidence: 0.6
    examples:
      - "„Es ist spät“, sagte der [Müller]1. „Ja, [Meister]1“, sagte die [Magd]2."
