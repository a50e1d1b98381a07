# Schröder, Hatzel and Biemann (2021), on DROC. It follows `droc_c2f` in the experiments.conf of
# github.com/uhh-lt/neural-coref, but for its limits of 3,900 spans and 10 antecedents.
# The layers of the heads stay ours. To pretrain on another corpus, use --from. It needs a GPU.
scheme: characters

encoder: german-nlp-group/electra-base-german-uncased
segment_pieces: 512
layers: 12
frozen_layers: 0
tuning: full

hidden: 2048
dropout: 0.3
max_span_width: 8
spans_per_token: 0.4
max_spans: 4096
antecedents: 64
segment_distance: true
token_distance: true
span_width: true
same_speaker: false
quote_roles: false
recall_names: false
name_features: false
segments_per_window: 1
refinements: 0
decode_by_entity: false

teacher_forcing: true
discard: true
pair_evidence: false

predicted_mentions: true
head_epochs: 0
adapter_epochs: 30
incremental_epochs: 40
head_learning_rate: 3e-4
encoder_learning_rate: 1e-5
segments_per_step: 2
excerpts: 0
