# The rules for novels, adapted to plays: whole noun phrases of people and things.
format_version: 1
extends: novel

mentions: {scheme: phrases, singletons: false}

rules:
  - name: same-heading
    before: same-voice
    mention: {role: heading}
    antecedent: {role: heading}
    same: [speaker]
    confidence: 1

  - name: same-speaker
    after: named-speaker
    mention: {person: 1, number: singular}
    antecedent: {person: 1, number: singular}
    same: [speaker]
    relink: true
    confidence: 0.95

  - name: definite-family-word
    after: head-match
    mention: {kind: noun, determiner: [definite, possessive], head: {list: family}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.7

  - name: head-match
    mention: {kind: noun, determiner: [definite, possessive], animate: true, not: {head: {list: [family, general]}}}
    antecedent: {kind: [noun, name], not: {determiner: negative}}
    same: [head, number]
    confidence: 0.8

  - name: same-thing
    after: head-match
    mention: {kind: noun, determiner: definite, animate: false}
    antecedent: {kind: noun, not: {determiner: [negative, none]}}
    same: [head, number]
    within: {sentences: 30}
    confidence: 0.5
