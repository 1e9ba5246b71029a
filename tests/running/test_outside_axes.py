import numpy as np
import pandas as pd
import pytest

import kovec
from kovec.encoders.embedding import Embedding
from kovec.errors import KovecError

WORDS = ["눈", "비", "물", "왕", "학교", "서울", "한국", "일본"]
DRAW = np.random.default_rng(0)
VECTORS = Embedding(WORDS, DRAW.standard_normal((8, 4), np.float32) + 1)
TEXTS = [" ".join(DRAW.choice(WORDS, 4)) for _ in range(40)]
PAIRS = pd.DataFrame({"sentence1": TEXTS[:20], "sentence2": TEXTS[20:], "score": range(20)})


@pytest.fixture
def study(tmp_path):
    path = kovec.export(VECTORS, tmp_path / "own.bin")
    return lambda **keys: {"vectors": [{"path": path, **keys}], "evalsets": [PAIRS]}


@pytest.mark.usefixtures("without_workers")
def test_pooling_is_an_axis_of_a_vector_file(study, tmp_path):
    scores = kovec.run(study(pooling=["mean", "sif"]), tmp_path / "out")
    rows = scores[(scores["model"] == "own.bin") & (scores["metric"] == "spearman")]
    assert rows["value"].nunique() == 2
    for row in rows.itertuples():
        alone = kovec.score(tmp_path / "own.bin", PAIRS, pooling=row.pooling, floors=False)
        assert row.value == pytest.approx(alone["value"][0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"layer": 1}, "layer does not apply to word vectors"),
        ({"pooling": "cls"}, "word vectors take .*, and not cls"),
        ({"reduce_to": 5}, "more than the 4 dimensions"),
    ],
)
def test_keys_that_do_not_suit_a_vector_file_are_refused(study, tmp_path, keys, message):
    with pytest.raises(KovecError, match=message):
        kovec.dry_run(study(**keys), tmp_path / "out")
