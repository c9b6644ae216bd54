import gzip
import struct

import pytest

from scoring.errors import InputError
from scoring.io import word2vec
from scoring.io.word2vec import read_word_vectors

VECTORS = {"memory": [1.0, -0.5], "größe": [0.25, 2.5], "gait": [10.0, 0.0]}
TEXT = ("3 2\n" + "".join(f"{word} {x} {y} \n" for word, (x, y) in VECTORS.items())).encode()


def binary(ending):
    return b"3 2\n" + b"".join(word.encode() + b" " + struct.pack("<2f", *xy) + ending for word, xy in VECTORS.items())


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n") + b"\r\n",
        binary(b"\n"),
        binary(b""),
        gzip.compress(binary(b"\n")),
    ],
    ids=["text", "text from Windows", "binary", "binary without line ends", "gzip"],
)
def test_every_layout_gives_the_wanted_vectors(tmp_path, monkeypatch, content):
    monkeypatch.setattr(word2vec, "CHUNK", 7)
    (path := tmp_path / "vectors").write_bytes(content)
    found = read_word_vectors(path, {"größe", "gait", "absent"})
    assert {word: vector.tolist() for word, vector in found.items()} == {"größe": [0.25, 2.5], "gait": [10.0, 0.0]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a word2vec file"),
        (b"code,label\n", "not a word2vec file"),
        (binary(b"\n")[:-4], "ends after 2 of its 3 words"),
        (TEXT.replace(b"10.0 0.0", b"10.0"), "Word 3 .* does not have 2 numbers"),
        (TEXT.replace(b"10.0", b"ten"), "damaged"),
        (gzip.compress(TEXT)[:-12], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    (path := tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_word_vectors(path, {"gait"})


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="no word2vec file"):
        read_word_vectors(tmp_path / "absent.bin", {"gait"})
