# Schmidt, Krug and Puppe (2022) ran the model of Lee, He and Zettlemoyer (2018). These are that
# model's settings, from `best` in the experiments.conf of github.com/kentonl/e2e-coref.
# A frozen GBERT stands in for the frozen ELMo. The number of epochs is ours.
scheme: characters

layers: 10
frozen_layers: 10
tuning: frozen

hidden: 300  # the pair layer has half of this
dropout: 0.2
max_span_width: 30
spans_per_token: 0.4
antecedents: 50
segment_distance: false
token_distance: false
span_width: true
same_speaker: true
quote_roles: false
recall_names: false
name_features: false
segments_per_window: 1
refinements: 1
decode_by_entity: false

predicted_mentions: true
head_epochs: 10
adapter_epochs: 0
incremental_epochs: 0
head_learning_rate: 1e-3
segments_per_step: 2
excerpts: 0
