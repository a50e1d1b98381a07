extends: characters
head_epochs: 0
adapter_epochs: 3
segments_per_step: 16
head_learning_rate: 7e-4
adapter_learning_rate: 1e-3
