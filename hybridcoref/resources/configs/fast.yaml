# The bundled model behind --fast: `characters` with a gate, and without the incremental model.
# Only recipes/fast teaches a gate. Training from this model leaves its gate as it is.
extends: characters
gated: true
segments_per_window: 4
incremental_epochs: 0
