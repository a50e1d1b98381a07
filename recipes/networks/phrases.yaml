extends: phrases
head_epochs: 0
adapter_epochs: 8
segments_per_step: 8
head_learning_rate: 7e-4
adapter_learning_rate: 7e-4
