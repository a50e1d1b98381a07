# hybridcoref transfer novels-to-tales --data FOLDER
# FOLDER holds novels/ and grimm/, each with train/, dev/ and test/.
format_version: 1
title: From novels to tales
note: Both corpora are model-labelled.

source:
  name: novels
  rules: novel
  train: novels/train
  dev: novels/dev
  test: novels/test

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
