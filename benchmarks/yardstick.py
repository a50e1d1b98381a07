"""The yardstick: one bare fp32 forward pass of bert-base over a text, in segments of 512.

python benchmarks/yardstick.py TEXT

Prints its seconds. Loading the model and cutting the text into word pieces are not counted.
"""

import sys
import time
from pathlib import Path

import torch
import transformers

from hybridcoref.formats.input_file import read_text

MODEL, SEGMENT = "google-bert/bert-base-german-cased", 512


@torch.inference_mode()
def forward_pass_seconds(text: str) -> float:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModel.from_pretrained(MODEL, dtype="float32")
    pieces = torch.tensor([tokenizer(text, add_special_tokens=False, verbose=False).input_ids])
    start = time.perf_counter()
    for segment in pieces.split(SEGMENT, 1):
        model(segment)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(forward_pass_seconds(read_text(Path(sys.argv[1]))))
