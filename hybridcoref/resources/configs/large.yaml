# The bundled model behind --large: `characters` on a large encoder, without the incremental model.
extends: characters
encoder: FacebookAI/xlm-roberta-large
revision: c23d21b0620b635a76227c604d44e43a9f0ee389
layers: 20
frozen_layers: 6
segment_pieces: 512
segment_overlap: 80
incremental_epochs: 0
