# The bundled model for whole phrases of all entities, in plays and news.
scheme: phrases
singletons: false
max_span_width: 30
antecedents: 64
lookback_mentions: 400
segment_distance: true
token_distance: true
same_speaker: true
segments_per_window: 1

# Corpora of this kind mark a noun phrase only if it is taken up again, which its own segment
# does not show. So doubtful spans stay in the running, and the model learns to leave them alone.
predicted_mentions: true
mention_threshold: 0.2
candidate_threshold: 0.2

head_epochs: 2
adapter_epochs: 3
segments_per_step: 2
excerpts: 0
