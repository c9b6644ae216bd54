"""How close a sentence encoder puts two concepts."""


from scoring.embeddings import Vectors, load_encoder
from scoring.similarity.pairs import Concepts, Pairs, Scores, once


@once
def embeddings(concepts: Concepts) -> Vectors:
    return load_encoder(concepts.options.model).encode(concepts.frame["label"].to_list(), concepts.progress)


@once
def embedding(pairs: Pairs) -> Scores:
    return pairs.dots(embeddings(pairs.concepts))
