"""Texts as unit vectors: from the sentence encoder or, in a lexical-only run, from their spelling."""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from scoring.embeddings import Vectors, load_encoder
from scoring.mapping.options import MapOptions
from scoring.mapping.words import stems
from scoring.progress import Progress

Embed = Callable[[Sequence[str]], Vectors]

SPELLING_DIMENSIONS = 512


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)
    return scaled.astype(np.float32, copy=False)


def spelling_vectors(texts: Sequence[str]) -> Vectors:
    """Signed, hashed counts of each stem's character trigrams. Every stem weighs the same."""
    found = stems(texts)
    vocabulary, columns = np.unique(found["stem"].to_numpy(), return_inverse=True)
    spelled = np.zeros((len(vocabulary), SPELLING_DIMENSIONS), np.float32)
    for row, stem in enumerate(vocabulary):
        for at in range(len(stem)):
            code = zlib.crc32(f" {stem} "[at : at + 3].encode())
            spelled[row, code % SPELLING_DIMENSIONS] += 1 if code >> 31 else -1
    shape = (len(texts), len(vocabulary))
    counts = sparse.csr_array((np.ones(len(columns), np.float32), (found["text"].to_numpy(), columns)), shape)
    return unit(np.asarray(counts @ unit(spelled)))


def embedder(options: MapOptions, progress: Progress) -> Embed:
    if options.lexical:
        return spelling_vectors
    encoder = load_encoder(options.model)
    return lambda texts: np.asarray(encoder.encode_cached(list(texts), progress))
