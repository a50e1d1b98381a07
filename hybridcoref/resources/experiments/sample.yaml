# hybridcoref transfer sample
# It shows what `transfer` writes. Copy it to begin an experiment of your own.
format_version: 1
title: From novels to tales, on the bundled sample
note: The sample is model-written and model-labelled, and far too small to rank systems.

source:
  name: novels
  rules: novel
  train:
    - sample-novels/das-testament.conllu
    - sample-novels/die-abreise.conllu
    - sample-novels/der-brief.conllu
  test: sample-novels/im-kontor.conllu

target:
  name: tales
  rules: fairy-tale
  train:
    - ../sample/labels/die-zwei-brueder-und-der-winter.conllu
    - ../sample/labels/der-faehrmann-und-die-nixe.conllu
  test: ../sample/labels/die-katze-des-glockengiessers.conllu

settings:
  layers: 4
  tuning: frozen
  head_epochs: 25
  adapter_epochs: 0
  hidden: 64
  segments_per_step: 1
  head_learning_rate: 5e-3
seeds: [1, 2]

curve:
  documents: [2]
