# hybridcoref transfer droc-to-tales --data FOLDER
# FOLDER holds droc/ and grimm/, each with train/, dev/ and test/.
format_version: 1
title: From DROC to tales
note: DROC is labelled by people, and the tales are model-labelled.

source:
  name: novels
  rules: novel
  train: droc/train
  dev: droc/dev
  test: droc/test

target:
  name: tales
  rules: fairy-tale
  train: grimm/train
  dev: grimm/dev
  test: grimm/test

# Only the heads learn, on a frozen encoder, as in Schmidt, Krug and Puppe (2022).
settings:
  tuning: frozen
  frozen_layers: 10
  head_epochs: 3
  adapter_epochs: 0
minutes: 30
hybrid: [source, source-then-target]
metric: lea

curve:
  documents: [4, 12, 36]
  # A few tales make few steps.
  settings: {head_epochs: 4}
