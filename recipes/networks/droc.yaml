extends: characters
head_epochs: 0
adapter_epochs: 12
segments_per_step: 8
head_learning_rate: 1e-3
adapter_learning_rate: 7e-4
