# Rules for narrative prose. Each is one pass over the text, the most precise first.
# docs/rules.md explains the keys. Each rule's first example links, and its last is a near miss.
format_version: 1
extends: nothing

rules:
  # Speech

  - name: same-voice
    description: ich and du keep their meaning within one speech, and within the narration
    mention: {kind: pronoun, person: [1, 2]}
    antecedent: {kind: pronoun}
    same: [quote, person, number]
    confidence: 0.95
    examples:
      - "„[Ich]1 suche [meinen]1 Hut, hast [du]2 ihn?“"
      - "[Ich]1 trat ein. Die [Wirtin]2 rief: „[Ich]2 komme gleich.“"

  - name: given-speaker
    description: ich is the same in all speeches that are known to have one speaker
    mention: {person: 1, number: singular}
    antecedent: {person: 1, number: singular}
    same: [speaker]
    confidence: 0.95
    examples:
      - "WIRT: [Ich]1 komme.\n\nGAST: Macht auf.\n\nWIRT: [Ich]1 eile."
      - "WIRT: [Ich]1 komme.\n\nGAST: [Ich]2 warte.\n\nWIRT: Gleich."

  - name: named-speaker
    description: ich is the subject of the speech verb
    mention: {kind: pronoun, person: 1}
    relation: named-speaker
    confidence: 0.95
    examples:
      - "Der [Müller]1 rief: „[Ich]1 komme gleich.“"
      - "Der [Müller]1 rief: „[Wir]2 kommen gleich.“"

  - name: named-addressee
    description: du is the one who is called, or the object of the speech verb
    mention: {kind: pronoun, person: 2}
    relation: named-addressee
    confidence: 0.9
    examples:
      - "Der [Müller]1 sagte zu der [Magd]2: „[Du]2 kommst spät.“"
      - "Der [Müller]1 sagte zu den [Knechten]2: „[Du]3 kommst spät.“"

  # Syntax

  - name: reflexive
    description: sich is the subject of its clause
    mention: {pronoun: reflexive}
    relation: clause-subject
    confidence: 0.95
    examples:
      - "Der [Müller]1 sah die [Magd]2 und freute [sich]1."
      - "Der [Müller]1 sah, dass die [Magd]2 [sich]2 freute."

  - name: relative
    description: a relative pronoun takes up the nearest word that agrees with it
    mention: {pronoun: relative}
    relation: relative-head
    confidence: 0.9
    examples:
      - "Der [Müller]1 rief die [Magd]2, [die]2 im Hof stand."
      - "Da kam die [Magd]1 des [Müllers]2, [die]1 im Hof gewesen war."

  - name: apposition
    description: a noun beside a name is its bearer
    mention: {kind: noun}
    antecedent: {kind: name}
    relation: apposition
    confidence: 0.85
    examples:
      - "Am Abend kam der [Knecht]1 [Anton]1 nach Hause."
      - "Am Abend gab die [Magd]1 [Anton]2 das Brot."

  - name: predicate-noun
    description: in "er war ein Schneider", the noun says who the subject is
    mention: {kind: [noun, name], not: {determiner: negative}}
    relation: predicate
    confidence: 0.85
    examples:
      - "[Anton]1 war ein guter [Schneider]1."
      - "[Anton]1 war kein [Schneider]2."

  # Names

  - name: full-name
    description: the same name, in any case and with any title
    mention: {kind: name}
    same: [full-name]
    relink: true
    confidence: 0.95
    examples:
      - "[Anna]1 schlief noch. Da kam [Annas]1 Bruder."
      - "[Herr Lindner]1 schlief noch. Da kam [Frau Lindner]2."

  - name: partial-name
    description: a part of a name, unless the other parts differ
    mention: {kind: name}
    same: [name]
    confidence: 0.8
    examples:
      - "[Anna Lindner]1 schlief noch. Dann stand [Anna]1 auf."
      - "[Anna Lindner]1 schlief noch. Dann stand [Klara Lindner]2 auf."

  - name: nickname
    description: a pet form or diminutive of a name
    mention: {kind: name}
    same: [nickname]
    confidence: 0.7
    examples:
      - "[Margarete]1 schlief noch. Dann stand [Gretchen]1 auf."
      - "[Margarete]1 schlief noch. Dann stand [Lotte]2 auf."

  # Nouns. An indefinite article brings in someone new, so no rule takes it.

  - name: same-owner
    description: the same noun with the same owner
    mention: {kind: noun, determiner: possessive}
    same: [head, number, owner]
    confidence: 0.8
    examples:
      - "„[Mein]1 [Bruder]2 schläft, und [ich]1 wecke [meinen]1 [Bruder]2 nicht.“"
      - "„[Mein]1 [Bruder]2 schläft, und [ich]1 wecke [deinen]3 [Bruder]4 nicht.“"

  # A novel has many mothers, so family words wait for an owner or a pronoun.
  - name: head-match
    description: the same noun again, now definite
    mention:
      kind: noun
      determiner: [definite, possessive]
      animate: true
      not: {head: {list: [family, general]}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.85
    examples:
      - "Ein [Jäger]1 ging in den Wald. Am Abend kam der [Jäger]1 heim."
      - "Ein [Jäger]1 ging in den Wald. Am Abend kam ein [Jäger]2 heim."

  - name: noun-as-name
    description: a singular noun without an article is used as a name
    mention: {kind: noun, determiner: none, number: singular, role: [subject, object, possessor]}
    antecedent: {kind: [noun, name], determiner: [none, definite]}
    same: [head, number]
    confidence: 0.7
    examples:
      - "[Mutter]1 schlief noch. Am Mittag stand [Mutter]1 auf."
      - "Eine [Mutter]1 schlief noch. Am Mittag stand [Mutter]2 auf."

  - name: modifier-match
    description: der älteste is der älteste Sohn
    mention: {kind: noun, determiner: definite, head: {list: [ranks, adjectival]}}
    same: [modifier, number]
    confidence: 0.8
    examples:
      - "Der älteste [Jäger]1 schlief. Der jüngste [Jäger]2 wachte. Da rief der [älteste]1."
      - "Der älteste [Jäger]1 schlief. Da rief der [jüngste]2."

  - name: general-noun
    description: der Mann or das Mädchen again, not too far on
    mention: {kind: noun, determiner: definite, head: {list: general}}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [head, number]
    within: {sentences: 30}
    confidence: 0.7
    examples:
      - "Ein [Mann]1 ging in den Wald. Am Abend kam der [Mann]1 heim."
      - "Ein armer [Mann]1 ging in den Wald. Am Abend kam der reiche [Mann]2 heim."

  - name: compound-head
    description: two nouns that end in the same word
    mention: {kind: noun, determiner: definite, not: {head: {list: [family, general]}}}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [compound-head, number]
    within: {sentences: 30}
    confidence: 0.6
    examples:
      - "Ein [Stallknecht]1 ging in den Hof. Dort schlief der [Knecht]1 ein."
      - "Ein [Königssohn]1 ging in den Hof. Dort schlief der [König]2 ein."

  - name: synonym
    description: another word for the same, by the list synonyms
    mention: {kind: noun, determiner: [definite, possessive], not: {head: {list: family}}}
    antecedent: {kind: noun, not: {determiner: negative}}
    same: [synonym, number]
    within: {sentences: 30}
    confidence: 0.7
    examples:
      - "Ein [Arzt]1 ging in den Hof. Dort schlief der [Doktor]1 ein."
      - "Ein [Arzt]1 ging in den Hof. Dort schlief der [Pfarrer]2 ein."

  - name: description
    description: die 54-Jährige or der SPD-Politiker is someone who has just been named
    mention: {kind: noun, determiner: definite, number: singular, head: {list: descriptions}}
    antecedent: {kind: name, animate: true, not: {role: vocative}}
    same: [gender]
    within: {sentences: 4}
    prefer: salient
    confidence: 0.75
    examples:
      - "[Klara Lindner]1 lehnte den Plan ab. Die [54-Jährige]1 will verhandeln."
      - "[Paul Lindner]1 lehnte den Plan ab. Die [SPD-Politikerin]2 will verhandeln."

  # The other pronouns

  - name: coordinated-group
    description: sie after the same two people is the same pair
    mention: {after-coordination: true}
    same: [conjuncts]
    confidence: 0.8
    examples:
      - "Anna und Paul kamen. [Sie]1 waren müde. Anna und Paul gingen. [Sie]1 waren satt."
      - "Anna und Paul kamen. [Sie]1 waren müde. Emma und Karl gingen. [Sie]2 waren satt."

  # A rule of yours that names no place runs before this one.
  - name: pronoun
    description: er, sie and es take up the most salient entity that agrees
    mention:
      pronoun: [personal, possessive, demonstrative, relative]
      person: 3
      after-coordination: false
    antecedent: {person: 3, not: {pronoun: reflexive}}
    same: [gender]
    within: {sentences: 12}
    prefer: salient
    confidence: 0.8
    examples:
      - "Der [Müller]1 rief die [Magd]2. [Sie]2 hörte [ihn]1 nicht."
      - "Der [König]1 trat ein und sah [ihn]2 an."

  # Speech again: whose turn it is shows only now that er and sie are known.

  - name: speaker
    description: without a speech verb, ich is the one whose turn it is
    mention: {kind: pronoun, person: 1}
    relation: speaker
    confidence: 0.65
    examples:
      - "Der [Müller]1 fragte die [Magd]2: „Wer kommt?“ „[Ich]2 weiß es nicht.“"
      - "Der [Müller]1 fragte die [Magd]2: „Wer kommt?“ „[Wir]3 wissen es nicht.“"

  - name: addressee
    description: du is the partner in the conversation
    mention: {kind: pronoun, person: 2}
    relation: addressee
    confidence: 0.65
    examples:
      - "„Es ist spät“, sagte der [Müller]1. „[Du]1 hast recht“, sagte die [Magd]2."
      - "„Es ist spät“, sagten die [Knechte]1. „[Du]2 hast recht“, sagte die [Magd]3."

  - name: same-group
    description: wir stays the same through a conversation
    mention: {kind: pronoun, person: 1, number: plural}
    antecedent: {kind: pronoun, person: 1, number: plural}
    within: {sentences: 8}
    confidence: 0.6
    examples:
      - "„[Wir]1 gehen heim“, sagte der [Müller]2. „Nein, [wir]1 bleiben“, sagte die [Magd]3."
      - "„[Wir]1 gehen heim“, sagte der [Müller]2. „Nein, [ich]3 bleibe“, sagte die [Magd]3."

  - name: vocative
    description: whoever is called is the partner in the conversation
    mention: {role: vocative}
    relation: addressee
    confidence: 0.65
    examples:
      - "„Es ist spät“, sagte der [Müller]1. „Ja, [Meister]1“, sagte die [Magd]2."
      - "„Es ist spät“, sagte der [Müller]1. „Ja, [Mutter]2“, sagte die [Magd]3."
