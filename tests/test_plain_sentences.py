"""Short texts with one right reading, which no training has seen."""


