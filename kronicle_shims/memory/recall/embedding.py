"""A sentence-embedding model on ONNX Runtime. It needs the `semantic` extra."""

import os
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

# Its official builds report to their maker, unless they are told otherwise before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from blake3 import blake3
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from kronicle_shims.errors import KronicleError

Vector: TypeAlias = NDArray[np.float32]
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000  # More than those tokens hold.


class Model:
    """`name` differs between any two models, whose vectors cannot be compared. Threads may share one."""

    def __init__(self, tokenizer: Path, weights: Path) -> None:
        described = tokenizer.read_bytes()
        self.name = blake3(described).update_mmap(weights).hexdigest(16)
        self._tokenizer = Tokenizer.from_str(described.decode("utf-8-sig")).compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # An error is raised, and need not be printed too.
        # A command loads the model for one query, and the higher levels cost more than they save it.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.embed("")  # A model of another kind fails here, and not in a recall.

    def embed(self, text: str) -> Vector:
        """Of length one. Texts go one at a time: in a batch, a quantized model lets each change the others."""
        tokens = self._tokenizer.encode(
            text[:_MOST_CHARACTERS], padding=None, truncation=Truncation(_MOST_TOKENS)
        )
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(None, {name: np.array([given[name]], np.int64) for name in self._inputs})[
            0
        ]
        mean: Vector = states[0].mean(axis=0)
        mean /= np.linalg.norm(mean)
        return mean


@lru_cache(maxsize=1)
def load(folder: str) -> Model:
    tokenizer = Path(folder, TOKENIZER)
    weights = next((path for name in WEIGHTS if (path := Path(folder, name)).is_file()), None)
    if weights is None or not tokenizer.is_file():
        raise KronicleError(
            f"{folder} holds no model: that takes {TOKENIZER}, and model.onnx or onnx/model.onnx."
        )
    try:
        return Model(tokenizer, weights)
    except Exception as error:  # Neither library has a narrower class for a file that it cannot use.
        raise KronicleError(f"cannot load the model in {folder}: {str(error)[:200].rstrip('.')}.") from None
