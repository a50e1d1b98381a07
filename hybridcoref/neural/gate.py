"""Which word pieces the upper layers still work on."""

import torch
from torch import Tensor, nn

_HIDDEN = 64


class Gate(nn.Module):
    """The heads read only mentions and quotation marks, which are one piece in seven.

    Before each upper layer, the gate stops the pieces that are surely neither. They keep their
    states, so that the others can still attend to them, and their words all get one vector.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(width, _HIDDEN), nn.Linear(_HIDDEN, 1)
        self.stopped = nn.Parameter(torch.zeros(width))
        # Until it has learnt, it lets every piece pass.
        nn.init.zeros_(self.output.weight)
        nn.init.ones_(self.output.bias)

    def forward(self, states: Tensor) -> Tensor:
        """A logit for each piece."""
        logits: Tensor = self.output(self.hidden(states).relu())[..., 0]
        return logits

    def passes(self, states: Tensor) -> Tensor:
        logits: Tensor = self(states)
        return logits > 0
