import shutil

import numpy as np
import pytest

from scoring.embeddings import WEIGHT_FILES, Encoder
from scoring.errors import ModelUnavailableError

TEXTS = ["kidney failure", "renal insufficiency", "broken ankle"]


@pytest.fixture
def folder(encoder, tmp_path):
    """The default model, as someone on a closed network would copy it."""
    for name in ("tokenizer.json", WEIGHT_FILES[0]):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(encoder._file(name), tmp_path / name)
    return tmp_path


def test_a_folder_gives_the_same_vectors_whatever_else_is_encoded(encoder, folder):
    vectors = Encoder(str(folder)).encode_cached(TEXTS)
    assert np.array_equal(vectors, [encoder.encode([text])[0] for text in TEXTS])
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


@pytest.mark.parametrize("name", ["tokenizer.json", WEIGHT_FILES[0]])
def test_a_file_that_was_not_copied_whole_is_named(folder, name):
    (folder / name).write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ModelUnavailableError, match=f"{name.removeprefix('onnx/')} is damaged"):
        Encoder(str(folder)).encode(TEXTS)


def test_vectors_are_not_reused_once_the_folder_holds_other_weights(folder):
    Encoder(str(folder)).encode_cached(TEXTS)
    (folder / WEIGHT_FILES[0]).write_bytes(b"other weights")
    with pytest.raises(ModelUnavailableError):
        Encoder(str(folder)).encode_cached(TEXTS)
