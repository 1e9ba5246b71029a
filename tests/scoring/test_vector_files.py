import gzip
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec

from bench.errors import KovecError
from bench.scoring.vector_files import read_vectors

WORDS = ["서울", "-은", ",", "\xa0"]
MATRIX = np.float32([[0.5, -1, 2], [1e-3, 0, 3], [1, 1, 1], [4, 5, 6]])
GLOVE = "서울 0.5 -1 2\n-은 1e-3 0 3\n, 1 1 1\n\xa0 4 5 6\n"
TEXT = "4 3\n" + GLOVE
BINARY = b"4 3\n" + b"".join(
    word.encode() + b" " + row.tobytes() + b"\n" for word, row in zip(WORDS, MATRIX, strict=True)
)

SAME = {
    "word2vec.txt": TEXT.encode(),
    "glove.txt": GLOVE.encode(),
    "windows.txt": TEXT.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
    "tabs.tsv": TEXT.replace(" ", "\t").encode(),
    "decimal-commas.txt": TEXT.replace(".", ",").encode(),
    "nfd.vec": unicodedata.normalize("NFD", TEXT).encode(),
    "packed.txt.gz": gzip.compress(TEXT.encode()),
    "binary.bin": BINARY,
    "binary-without-a-telling-name": BINARY,
}


def read(tmp_path, content, name="vectors", **options):
    (tmp_path / name).write_bytes(content)
    return read_vectors(tmp_path / name, **options)


@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_vectors(tmp_path, name):
    vectors = read(tmp_path, SAME[name], name)
    assert vectors.words == WORDS
    assert np.array_equal(vectors.vectors, MATRIX)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_what_gensim_writes(tmp_path, binary, seed):
    written = KeyedVectors(1 + seed % 4)
    written.add_vectors(WORDS, np.random.default_rng(seed).normal(size=(4, 1 + seed % 4)))
    written.save_word2vec_format(str(tmp_path / "vectors"), binary=binary)
    assert np.array_equal(read_vectors(tmp_path / "vectors").vectors, written.vectors)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace(" 0 3", " 0"), "line 3: expected a word and 3 numbers"),
        (TEXT.replace("-1 2", "-1"), "line 2: expected a word and 3 numbers"),
        (GLOVE.replace(" 0 3", " 0"), "line 2: expected a word and 3 numbers"),
        (TEXT.replace("-은", "서울"), "line 3: 서울 stands at line 2 already"),
        (TEXT.replace("0.5", "NaN"), "line 2: 서울 has NaN"),
        (TEXT.replace("0.5", "1e99"), "line 2: 서울 has NaN or an infinite"),
        (TEXT.replace("1e-3", "x"), "line 3: could not convert"),
        ("5 3\n" + GLOVE, "header says 5 words, not 4"),
        ("3 3\n" + GLOVE, "header says 3 words, not 4"),
        ("", "holds no vectors"),
        (BINARY[:-3], "truncated"),
        (BINARY + BINARY, "goes on after"),
        (TEXT.replace("\xa0", "끝").encode("cp949"), "not UTF-8.*CP949"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_damaged_file_is_an_error(tmp_path, content, message):
    with pytest.raises(KovecError, match=message):
        read(tmp_path, content if isinstance(content, bytes) else content.encode())


def test_a_pickle_is_loaded_only_by_name(tmp_path):
    model = Word2Vec([WORDS], min_count=1, vector_size=3)
    for saved in (model, model.wv):
        saved.save(str(tmp_path / "saved"))
        with pytest.raises(KovecError, match=r"runs code.*--format gensim"):
            read_vectors(tmp_path / "saved")
        assert np.array_equal(
            read_vectors(tmp_path / "saved", "gensim").keyed()["서울"], model.wv["서울"]
        )
