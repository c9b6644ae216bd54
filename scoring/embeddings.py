"""Sentence embeddings from an ONNX encoder, by hub name or from a folder."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from scoring.cache import checksum, derived, fingerprint
from scoring.errors import ModelUnavailableError
from scoring.progress import Progress, silent

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import CompiledTokenizer

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 128
BLOCK = 500

# Both libraries report usage to their makers unless told not to before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

Vectors = NDArray[np.float32]
Part = TypeVar("Part")


def _embed(session: "InferenceSession", tokens: list[int]) -> Vectors:
    ids = np.array([tokens], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    hidden = session.run(None, {item.name: inputs[item.name] for item in session.get_inputs()})[0]
    pooled = hidden[0].sum(axis=0)
    vector: Vectors = (pooled / np.linalg.norm(pooled)).astype(np.float32)
    return vector


class Encoder:
    """Mean-pooled, unit-length vectors. The model is only loaded when a text has to be encoded."""

    def __init__(self, name: str) -> None:
        self.name = name

    def encode(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """One row per text.

        Each text is run alone: a quantised model scales by the whole batch, so a vector would depend on its neighbours.
        """
        distinct = list(dict.fromkeys(texts)) or [""]
        run = partial(_embed, self._session)
        blocks = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(distinct), BLOCK):
                progress("Embedding", start / len(distinct))
                encodings = self._tokenizer.encode_batch(distinct[start : start + BLOCK])
                blocks.append(np.stack(list(pool.map(run, (encoding.ids for encoding in encodings)))))
        row_of = {text: row for row, text in enumerate(distinct)}
        return np.concatenate(blocks)[[row_of[text] for text in texts]]

    def encode_cached(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        """Like `encode`, kept on disk. For a terminology's texts, never for notes."""
        key = (1, self.identity, fingerprint(list(texts)))
        folder = derived("vectors", key, lambda into: np.save(into / "vectors.npy", self.encode(texts, progress)))
        vectors: Vectors = np.load(folder / "vectors.npy", mmap_mode="r")
        return vectors

    @cached_property
    def identity(self) -> str:
        """For the key of what is derived from the model. Unlike the name, it changes with a folder's content."""
        return checksum(self._file(*WEIGHT_FILES)) if Path(self.name).is_dir() else self.name

    @cached_property
    def _tokenizer(self) -> "CompiledTokenizer":
        from tokenizers import Tokenizer, Truncation

        tokenizer = self._open(Tokenizer.from_file, "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        return tokenizer.compile()

    @cached_property
    def _session(self) -> "InferenceSession":
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # texts run side by side instead
        start = partial(onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"])
        return self._open(start, *WEIGHT_FILES)

    def _open(self, read: Callable[[str], Part], *choices: str) -> Part:
        path = self._file(*choices)
        try:
            return read(str(path))
        except Exception:  # neither library has a base class for its errors
            raise self._unavailable(f"{path.name} is damaged, or was not copied whole") from None

    def _file(self, *choices: str) -> Path:
        """The first of `choices` that the model has. A copy on this machine is used without asking the hub."""
        for choice in choices:
            if (path := Path(self.name, choice)).is_file():
                return path
        if not Path(self.name).is_dir():
            from huggingface_hub import hf_hub_download

            for offline in (True, False):
                for choice in choices:
                    try:
                        return Path(hf_hub_download(self.name, choice, local_files_only=offline))
                    except (OSError, ValueError):
                        continue
        raise self._unavailable(f"{choices[0]} is missing")

    def _unavailable(self, cause: str) -> ModelUnavailableError:
        return ModelUnavailableError(
            f"The embedding model “{self.name}” could not be downloaded or read: {cause}. "
            "Set SIMWEB_MODEL to a folder that holds the model, or choose a lexical-only run."
        )


@cache
def _encoder(name: str) -> Encoder:
    return Encoder(name)


def load_encoder(name: str | None = None) -> Encoder:
    """The named encoder, or else the one that `SIMWEB_MODEL` names, or else the default."""
    return _encoder(name or os.environ.get("SIMWEB_MODEL") or DEFAULT_MODEL)
