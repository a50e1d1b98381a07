# The bundled model behind --fast: `characters` with a gate, and without the incremental model.
# Only recipes/networks teaches a gate. `train` leaves it as it is.
extends: characters
gated: true
segments_per_window: 4
incremental_epochs: 0
